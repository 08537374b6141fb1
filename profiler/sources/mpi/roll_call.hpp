// Finding out which ranks of a job run Sonde. The others must notice nothing, so no message and no
// collective can be used, only names that are posted where all can look them up.
#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace sonde::mpi {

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
  using Duration = std::chrono::steady_clock::duration;

  /// The nearest members below and above a rank. One that came too late has none.
  struct Neighbours {
    std::optional<int> below;
    std::optional<int> above;
  };

  RollCall(NoticeBoard& board, int rank, int size) : board_(board), rank_(rank), size_(size) {}

  /// Nothing if the board does not work.
  std::optional<Neighbours> answer(Duration patience);

  /// Takes this rank's names down. Call it when all members have their answers.
  void withdraw();
  /// Takes down the notice that the roll call is closed. Call it when all members have withdrawn.
  void clear();

 private:
  bool is_member(int rank);
  std::optional<int> nearest_member(int step);

  NoticeBoard& board_;
  int rank_;
  int size_;
  std::chrono::steady_clock::time_point deadline_;
  bool has_answered_ = false;
  bool is_closed_ = false;
  bool has_closed_it_ = false;
};

}  // namespace sonde::mpi
