// Numbering messages and requests for a trace. MPI keeps the order of the messages that have one
// envelope, so numbering them at both ends pairs them without a word being exchanged.
#pragma once

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "sources/mpi/peers.hpp"

namespace sonde::mpi {

inline bool is_traced() { return core::recorder().wants(model::feature::events); }

/// Adds an event to a row, if the call has one.
inline void trace(Row row, const model::Event& event) {
  if (row != nullptr) core::recorder().trace(event);
}

/// A hash that is the same in every process.
constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t value) {
  std::uint64_t bits = (seed + 1) * 0x9E3779B97F4A7C15U + value;
  bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ bits >> 27U) * 0x94D049BB133111EBU;
  return bits ^ bits >> 31U;
}

struct Envelope {
  std::uint64_t communicator;
  int peer;  ///< a world rank
  int tag;
  bool is_sent = false;

  bool operator==(const Envelope&) const = default;
  struct Hash {
    std::size_t operator()(const Envelope& one) const noexcept {
      return one.communicator + ((std::uint64_t{2} * one.peer + (one.is_sent ? 1 : 0)) << 32U) +
             static_cast<unsigned>(one.tag);
    }
  };
};

/// Any thread may call each function. The number 0 stands for a message that cannot be paired.
class Numbers {
 public:
  /// They rise in the order of posting.
  std::uint64_t next_request() {
    const TableLock lock;
    return ++requests_;
  }

  /// For a send, or a blocking receive.
  std::uint64_t next(const Envelope& envelope) {
    const TableLock lock;
    Series* series = find(envelope);
    return series != nullptr ? ++series->count : 0;
  }

  /// A receive that names its source and tag takes its place as it is posted.
  void reserve(const Envelope& envelope, std::uint64_t request) {
    const TableLock lock;
    Series* series = find(envelope);
    if (series == nullptr) return;
    ++series->count;
    if (series->open.size() < most_open) series->open.push_back({request, series->count});
  }

  /// Ends a reservation. A cancelled receive leaves its place to those that were posted later.
  std::uint64_t redeem(const Envelope& envelope, std::uint64_t request, bool is_cancelled = false) {
    const TableLock lock;
    Series* series = find(envelope);
    if (series == nullptr) return 0;
    if (is_cancelled) --series->count;
    auto place = std::ranges::find(series->open, request, &Open::request);
    if (place == series->open.end()) return 0;
    std::uint64_t number = place->number;
    place = series->open.erase(place);
    for (; is_cancelled && place != series->open.end(); ++place) std::swap(place->number, number);
    return number;
  }

  /// A receive with a wildcard learns its envelope as it ends. It then goes before the open
  /// receives that were posted later.
  std::uint64_t insert(const Envelope& envelope, std::uint64_t request) {
    const TableLock lock;
    Series* series = find(envelope);
    if (series == nullptr) return 0;
    std::uint64_t number = ++series->count;
    for (auto later = series->open.rbegin();
         later != series->open.rend() && later->request > request; ++later)
      std::swap(later->number, number);
    return number;
  }

  /// Makes room, some time after a communicator has been freed: its receives may still be open.
  void retire(std::uint64_t communicator) {
    const TableLock lock;
    if (series_.empty()) return;
    freed_.push_back(communicator);
    if (freed_.size() < 256) return;
    const auto newer = freed_.begin() + 128;
    std::sort(freed_.begin(), newer);
    std::erase_if(series_, [&](const auto& entry) {
      return entry.second.open.empty() &&
             std::binary_search(freed_.begin(), newer, entry.first.communicator);
    });
    freed_.erase(freed_.begin(), newer);
    recent_ = {};
  }

 private:
  struct Open {
    std::uint64_t request;
    std::uint64_t number;
  };
  struct Series {
    std::uint64_t count = 0;
    std::vector<Open> open;  ///< in the order of posting
  };
  using All = std::unordered_map<Envelope, Series, Envelope::Hash>;

  static constexpr std::size_t most_envelopes = 250'000;
  static constexpr std::size_t most_open = 16'384;  ///< of one envelope
  static constexpr unsigned recent_bits = 8;

  Series* find(const Envelope& envelope) {
    All::pointer& recent = recent_[place_of(Envelope::Hash{}(envelope), recent_bits)];
    if (recent != nullptr && recent->first == envelope) return &recent->second;
    // Once a message has gone uncounted, a new envelope may be that message's.
    is_full_ = is_full_ || series_.size() >= most_envelopes;
    const auto found = is_full_ ? series_.find(envelope) : series_.try_emplace(envelope).first;
    if (found == series_.end()) return nullptr;
    recent = &*found;
    return &found->second;
  }

  // All under TableLock.
  std::uint64_t requests_ = 0;
  All series_;
  std::array<All::pointer, 1U << recent_bits> recent_{};  ///< spares the map's division
  bool is_full_ = false;
  std::vector<std::uint64_t> freed_;  ///< communicators, the oldest first
};

inline Numbers& numbers = *new Numbers;  // MPI may be called from the host's destructors

}  // namespace sonde::mpi
