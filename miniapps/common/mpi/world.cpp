#include "miniapps/common/world.hpp"

#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>

#include <climits>
#include <cstdio>
#include <vector>

#include "miniapps/common/errors.hpp"
#include "miniapps/common/mpi/ending.hpp"

namespace miniapp::world {
namespace {

struct State {
  bool is_joined = false;
  int rank = 0;
  int size = 1;
  Node node;
  MPI_Comm for_ending{};
} state;

template <class Number>
Number reduce(Number value, MPI_Datatype type, MPI_Op operation) {
  if (size() > 1) MPI_Allreduce(MPI_IN_PLACE, &value, 1, type, operation, MPI_COMM_WORLD);
  return value;
}

template <class Real>
void sum_in_pieces(std::span<Real> values, MPI_Datatype type) {
  constexpr std::size_t piece = std::size_t{1} << 22U;  // the library may take a copy of each
  for (std::size_t from = 0; size() > 1 && from < values.size(); from += piece) {
    const auto count = static_cast<int>(std::min(piece, values.size() - from));
    MPI_Allreduce(MPI_IN_PLACE, &values[from], count, type, MPI_SUM, MPI_COMM_WORLD);
  }
}

Node survey_node() {
  MPI_Comm here = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &here);
  int place = 0;
  int ranks = 0;
  MPI_Comm_rank(here, &place);
  MPI_Comm_size(here, &ranks);
  cpu_set_t cores{};
  ::sched_getaffinity(0, sizeof cores, &cores);
  MPI_Allreduce(MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, here);
  MPI_Comm_free(&here);
  return {place, ranks, CPU_COUNT(&cores)};
}

int count_of(std::span<const std::byte> buffer) {
  if (buffer.size() <= INT_MAX) return static_cast<int>(buffer.size());
  throw MissingResource("a message would be larger than 2 GB; use more ranks");
}

}  // namespace

void join() {
  // A lone MPI_Init takes a good part of a second, and fails on some login nodes.
  if (!is_launched()) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &state.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &state.size);
  MPI_Comm_dup(MPI_COMM_WORLD, &state.for_ending);
  state.node = survey_node();
  state.is_joined = true;
  if (!is_first() && std::freopen("/dev/null", "w", stdout) == nullptr) {
    throw MissingResource("cannot open /dev/null");
  }
}

int leave(int status, const std::string& error) {
  if (!state.is_joined) {
    if (!error.empty()) std::fprintf(stderr, "%s\n", error.c_str());
    return status;
  }
  const int agreed = agree_on_ending(state.for_ending, status, error);
  MPI_Comm_free(&state.for_ending);
  MPI_Finalize();
  return agreed;
}

int rank() { return state.rank; }
int size() { return state.size; }
Node node() { return state.is_joined ? state.node : node_by_environment(); }

void barrier() {
  if (size() > 1) MPI_Barrier(MPI_COMM_WORLD);
}

double sum(double value) { return reduce(value, MPI_DOUBLE, MPI_SUM); }
std::uint64_t sum(std::uint64_t value) { return reduce(value, MPI_UINT64_T, MPI_SUM); }
void sum_each(std::span<float> values) { sum_in_pieces(values, MPI_FLOAT); }
void sum_each(std::span<double> values) { sum_in_pieces(values, MPI_DOUBLE); }
double max(double value) { return reduce(value, MPI_DOUBLE, MPI_MAX); }

std::string from_rank(int sender, std::string text) {
  if (size() == 1) return text;
  text.resize(sum(std::uint64_t{rank() == sender ? text.size() : 0}));
  MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, sender, MPI_COMM_WORLD);
  return text;
}

bool is_cuda_aware() {
  // Open MPI and MPICH have this extension; what matters is the library that is loaded now.
  const auto query = reinterpret_cast<int (*)()>(::dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  return state.is_joined && query != nullptr && query() != 0;
}

struct Messages::Requests : std::vector<MPI_Request> {};

Messages::Messages() : requests_(std::make_unique<Requests>()) {}

Messages::~Messages() {
  for (MPI_Request& request : *requests_) {  // there are any only after an error
    if (request != MPI_REQUEST_NULL) MPI_Cancel(&request);
  }
}

void Messages::receive(int from, int tag, std::span<std::byte> buffer) {
  const int count = count_of(buffer);
  MPI_Irecv(buffer.data(), count, MPI_BYTE, from, tag, MPI_COMM_WORLD, &requests_->emplace_back());
}

void Messages::send(int to, int tag, std::span<const std::byte> buffer) {
  const int count = count_of(buffer);
  MPI_Isend(buffer.data(), count, MPI_BYTE, to, tag, MPI_COMM_WORLD, &requests_->emplace_back());
}

void Messages::poke() {
  int are_done = 0;
  MPI_Testall(static_cast<int>(requests_->size()), requests_->data(), &are_done,
              MPI_STATUSES_IGNORE);
}

void Messages::wait() {
  MPI_Waitall(static_cast<int>(requests_->size()), requests_->data(), MPI_STATUSES_IGNORE);
  requests_->clear();
}

}  // namespace miniapp::world
