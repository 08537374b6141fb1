// The world of a build without MPI: one rank, which has nobody to send to.
#include <cstdio>
#include <stdexcept>

#include "miniapps/common/world.hpp"

namespace miniapp::world {

void join() {
  if (node().ranks > 1 && node().rank == 0) {
    std::fputs(
        "Note: this build has no MPI, so each process runs by itself; '. setup-env.sh mpi' and "
        "'cuda-mpi' have it.\n",
        stderr);
  }
}

int leave(int status, const std::string& error) {
  if (!error.empty()) std::fprintf(stderr, "%s\n", error.c_str());
  return status;
}

int rank() { return 0; }
int size() { return 1; }
Node node() { return node_by_environment(); }
void barrier() {}
double sum(double value) { return value; }
std::uint64_t sum(std::uint64_t value) { return value; }
void sum_each(std::span<float> /*values*/) {}
void sum_each(std::span<double> /*values*/) {}
double max(double value) { return value; }
std::string from_rank(int /*sender*/, std::string text) { return text; }
bool is_cuda_aware() { return false; }

struct Messages::Requests {};
Messages::Messages() = default;
Messages::~Messages() = default;

void Messages::receive(int /*from*/, int /*tag*/, std::span<std::byte> /*buffer*/) {
  throw std::logic_error("there is no other rank");
}

void Messages::send(int /*to*/, int /*tag*/, std::span<const std::byte> /*buffer*/) {
  throw std::logic_error("there is no other rank");
}

void Messages::poke() {}
void Messages::wait() {}

}  // namespace miniapp::world
