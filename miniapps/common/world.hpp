// The ranks of this job. Without MPI, or without a launcher, there is one. Only the main thread may
// call these.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "miniapps/common/launcher.hpp"

namespace miniapp::world {

/// Starts MPI, if a launcher started this process. Only the first rank keeps its stdout.
void join();

/// Ends MPI, and returns the status to exit with. Of the ranks that bring an `error`, one prints it
/// and gives all its status. If the others do not come within seconds, it ends the job by force.
int leave(int status, const std::string& error);

int rank();
int size();
inline bool is_first() { return rank() == 0; }

/// From MPI if it has been started, and otherwise from what a launcher says.
Node node();

// Every rank must call these, and each gets the result.
void barrier();
double sum(double value);
std::uint64_t sum(std::uint64_t value);  ///< modulo 2^64
void sum_each(std::span<float> values);  ///< in place
void sum_each(std::span<double> values);
double max(double value);
std::string from_rank(int sender, std::string text);

/// Whether the MPI library says that it can send from and receive into GPU memory.
bool is_cuda_aware();

/// Messages under way. Their buffers must outlive this.
class Messages {
 public:
  Messages();
  Messages(const Messages&) = delete;
  Messages& operator=(const Messages&) = delete;
  ~Messages();

  void receive(int from, int tag, std::span<std::byte> buffer);
  void send(int to, int tag, std::span<const std::byte> buffer);

  /// Lets the library move them on, without waiting.
  void poke();
  void wait();

 private:
  struct Requests;
  std::unique_ptr<Requests> requests_;
};

}  // namespace miniapp::world
