// Finding out which ranks of a job run Sonde. The others must notice nothing, so no message and no
// collective can be used, only names that are posted where all can look them up.
// A rank posts that it is here and then looks whether the roll call is closed; one that gives up on
// it posts that it is closed and then looks whether the rank is here. At least one sees the other.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <thread>
#include <utility>

namespace sonde::mpi {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

class NoticeBoard {
 public:
  /// Once this has returned true, every rank finds the name. It may fail if the name is there.
  virtual bool post(const std::string& name) = 0;
  virtual bool has(const std::string& name) = 0;
  virtual void remove(const std::string& name) = 0;

 protected:
  ~NoticeBoard() = default;
};

/// The members are the ranks that come before the roll call is closed, which any rank does that has
/// waited long enough for another. However late a rank is, all agree on whether it is a member.
class RollCall {
 public:
  using Duration = steady_clock::duration;

  /// The nearest members below and above a rank. One that came too late has none.
  struct Neighbours {
    std::optional<int> below;
    std::optional<int> above;
  };

  RollCall(NoticeBoard& board, int rank, int size) : board_(board), rank_(rank), size_(size) {}

  /// Nothing if the board does not work.
  std::optional<Neighbours> answer(Duration patience) {
    if (!board_.post(here(rank_))) return std::nullopt;
    has_answered_ = !board_.has(closed) && board_.post(member(rank_));
    if (!has_answered_) {
      board_.remove(here(rank_));
      return Neighbours{};
    }
    deadline_ = steady_clock::now() + patience;
    return Neighbours{nearest_member(-1), nearest_member(1)};
  }

  /// Takes this rank's names down. Call it when all members have their answers.
  void withdraw() {
    if (!std::exchange(has_answered_, false)) return;
    board_.remove(member(rank_));
    board_.remove(here(rank_));
  }

  /// Takes down the notice that the roll call is closed. Call it when all members have withdrawn.
  void clear() {
    if (std::exchange(has_closed_it_, false)) board_.remove(closed);
  }

 private:
  static constexpr const char* closed = "closed";
  static std::string here(int rank) { return "here-" + std::to_string(rank); }
  static std::string member(int rank) { return "member-" + std::to_string(rank); }

  bool is_member(int rank) {
    for (Duration pause = 200us; !board_.has(member(rank));
         pause = std::min<Duration>(2 * pause, 100ms)) {
      if (!is_closed_ && steady_clock::now() >= deadline_) {
        has_closed_it_ = board_.post(closed);
        is_closed_ = true;
      }
      if (is_closed_ && !board_.has(here(rank))) return false;
      std::this_thread::sleep_for(pause);
    }
    return true;
  }

  std::optional<int> nearest_member(int step) {
    for (int rank = rank_ + step; rank >= 0 && rank < size_; rank += step) {
      if (is_member(rank)) return rank;
    }
    return std::nullopt;
  }

  NoticeBoard& board_;
  int rank_;
  int size_;
  steady_clock::time_point deadline_;
  bool has_answered_ = false;
  bool is_closed_ = false;
  bool has_closed_it_ = false;
};

}  // namespace sonde::mpi
