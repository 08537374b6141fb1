// All that the profiler needs of MPI, so that what it does across ranks is tested without it.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace sonde::model {

/// A private line between those ranks of a job that run Sonde, which it numbers from 0 in their
/// order. Messages between two ranks keep their order.
class Ranks {
 public:
  virtual ~Ranks() = default;
  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  /// In the whole job.
  [[nodiscard]] virtual int world_rank() const { return rank(); }
  [[nodiscard]] virtual int world_size() const { return size(); }

  /// May wait for the receiver.
  virtual void send(int to, std::string_view bytes) = 0;
  /// If it throws std::bad_alloc, the message has been taken all the same.
  virtual std::string receive(int from) = 0;

  /// Never waits. What is posted is apart from what is sent, and is got with take().
  virtual void post(int to, std::string bytes) = 0;
  /// Waits for the next message that any rank has posted to this one. If it throws std::bad_alloc,
  /// the message is still there.
  virtual std::string take() = 0;

  /// Whether the calling thread may send and receive.
  [[nodiscard]] virtual bool allows_this_thread() const { return true; }
  /// Said once if a receive takes suspiciously long; null for silence.
  virtual void warn_when_kept_waiting(const char* /*message*/) {}
};

/// A process by itself.
class Alone final : public Ranks {
 public:
  [[nodiscard]] int rank() const override { return 0; }
  [[nodiscard]] int size() const override { return 1; }
  void send(int /*to*/, std::string_view /*bytes*/) override { take(); }
  std::string receive(int /*from*/) override { return take(); }
  void post(int /*to*/, std::string /*bytes*/) override { take(); }
  std::string take() override { throw std::logic_error("no other rank"); }
};

}  // namespace sonde::model
