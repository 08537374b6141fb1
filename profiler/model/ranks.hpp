// All that the profiler needs of MPI, so that what it does across ranks is tested without it.
#pragma once

#include <string>
#include <string_view>

namespace sonde::model {

/// A private line between the ranks of a job. Messages between two ranks keep their order.
class Ranks {
 public:
  virtual ~Ranks() = default;
  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  /// May wait for the receiver.
  virtual void send(int to, std::string_view bytes) = 0;
  virtual std::string receive(int from) = 0;

  /// Whether the calling thread may send and receive.
  [[nodiscard]] virtual bool allows_this_thread() const { return true; }
  /// Said once if a receive takes suspiciously long; null for silence.
  virtual void warn_when_kept_waiting(const char* /*message*/) {}
};

}  // namespace sonde::model
