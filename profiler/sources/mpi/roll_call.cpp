// A rank posts that it is here and then looks whether the roll call is closed; one that gives up on
// it posts that it is closed and then looks whether the rank is here. At least one sees the other.
#include "sources/mpi/roll_call.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace sonde::mpi {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr const char* closed = "closed";
std::string here(int rank) { return "here-" + std::to_string(rank); }
std::string member(int rank) { return "member-" + std::to_string(rank); }

}  // namespace

std::optional<RollCall::Neighbours> RollCall::answer(Duration patience) {
  if (!board_.post(here(rank_))) return std::nullopt;
  has_answered_ = !board_.has(closed) && board_.post(member(rank_));
  if (!has_answered_) {
    board_.remove(here(rank_));
    return Neighbours{};
  }
  deadline_ = steady_clock::now() + patience;
  return Neighbours{nearest_member(-1), nearest_member(1)};
}

std::optional<int> RollCall::nearest_member(int step) {
  for (int rank = rank_ + step; rank >= 0 && rank < size_; rank += step) {
    if (is_member(rank)) return rank;
  }
  return std::nullopt;
}

bool RollCall::is_member(int rank) {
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

void RollCall::withdraw() {
  if (!std::exchange(has_answered_, false)) return;
  board_.remove(member(rank_));
  board_.remove(here(rank_));
}

void RollCall::clear() {
  if (std::exchange(has_closed_it_, false)) board_.remove(closed);
}

}  // namespace sonde::mpi
