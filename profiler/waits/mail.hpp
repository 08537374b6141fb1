// How the processes that analyse a job talk. Each holds one *part* of the graph: in a run, that of
// its own rank; in `sonde whatif`, all of it.
#pragma once

#include <cstring>
#include <deque>
#include <utility>

#include "job/tree.hpp"

namespace sonde::waits {

/// All parts go through the same rounds and agreements, in the same order. If one part fails, the
/// others throw at their next, and each must then call give_up().
class Mail {
 public:
  explicit Mail(model::Ranks& ranks) : ranks_(ranks) {}

  [[nodiscard]] std::uint32_t part() const { return static_cast<std::uint32_t>(ranks_.rank()); }
  [[nodiscard]] std::uint32_t parts() const { return static_cast<std::uint32_t>(ranks_.size()); }

  /// All records of one round have the same type.
  template <class Record>
  void post(std::uint32_t to, const Record& record) {
    static_assert(std::is_trivially_copyable_v<Record>);
    std::string& batch = to == part() ? own_ : batch_for(to);
    batch.append(reinterpret_cast<const char*>(&record), sizeof record);
    if (batch.size() >= full_batch && to != part()) flush();
  }

  /// Ends a round in which all has been posted. `handle` may post for the next round.
  template <class Record>
  void exchange(auto handle) {
    flush();
    const std::uint64_t due = batches_due();
    const std::uint32_t round = round_++;
    for_each<Record>(std::exchange(own_, {}), handle);
    while (batches_read_ < due) for_each<Record>(next_batch(round), handle);
  }

  /// A round in which records lead to more. `advance` does all that it can, and returns whether
  /// this part has finished, which it must not do while a record is still to come.
  template <class Record>
  void converse(auto advance, auto handle) {
    for (std::string batch; !advance(); batch.clear()) {
      if (own_.empty()) flush();
      if (own_.empty())
        batch = next_batch(round_);
      else
        batch.swap(own_);
      for_each<Record>(batch, handle);
    }
    flush();
    ++round_;
  }

  /// As job::agree().
  template <class T>
  T agree(T value, auto combine) {
    check_in();
    return job::agree(ranks_, std::move(value), combine);
  }

  template <class T>
  T most(T value) {
    return agree(value, [](T& own, const T& other) { own = std::max(own, other); });
  }

  /// Throws std::runtime_error if another part has failed.
  void check_in();

  /// Tells the other parts, and returns the first reason once all have given up.
  std::string give_up(const char* reason);

 private:
  static constexpr std::size_t full_batch = std::size_t{1} << 18U;

  template <class Record>
  static void for_each(const std::string& batch, auto& handle) {
    Record record;
    for (std::size_t at = 0; at < batch.size(); at += sizeof record) {
      std::memcpy(static_cast<void*>(&record), batch.data() + at, sizeof record);
      handle(record);
    }
  }

  std::string& batch_for(std::uint32_t to);
  void send(std::uint32_t to, std::string batch, std::uint32_t round);
  void flush();
  /// How many batches all parts have sent to this one so far.
  std::uint64_t batches_due();
  std::string next_batch(std::uint32_t round);

  model::Ranks& ranks_;
  std::uint32_t round_ = 0;
  std::string own_;
  std::map<std::uint32_t, std::string> batches_;  ///< by receiver
  std::map<std::uint32_t, std::uint64_t> sent_;   ///< the number of batches, by receiver
  std::deque<std::string> early_;                 ///< batches of later rounds
  std::uint64_t batches_read_ = 0;
  bool was_told_ = false;  ///< of another part's failure
};

}  // namespace sonde::waits
