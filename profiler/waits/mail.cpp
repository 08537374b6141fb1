#include "waits/mail.hpp"

#include <array>

namespace sonde::waits {
namespace {

/// In place of a round, which is what every batch ends with.
constexpr std::uint32_t failure = std::numeric_limits<std::uint32_t>::max();

std::uint32_t round_of(const std::string& batch) {
  return job::unpack<std::uint32_t>(std::string_view(batch).substr(batch.size() - sizeof failure));
}

struct Failures {
  int parts = 0;
  std::array<char, 160> reason{};  ///< of the first part that has one of its own
};

Failures count_failures(model::Ranks& ranks, const Failures& own) {
  return job::agree(ranks, own, [](Failures& all, const Failures& other) {
    all.parts += other.parts;
    if (all.reason[0] == '\0') all.reason = other.reason;
  });
}

std::uint64_t count_batches(model::Ranks& ranks,
                            const std::map<std::uint32_t, std::uint64_t>& sent) {
  std::vector<std::uint64_t> counts(ranks.size());
  for (const auto& [to, count] : sent) counts[to] = count;
  return job::agree(ranks, std::move(counts), [](auto& all, const auto& other) {
    std::ranges::transform(all, other, all.begin(), std::plus{});
  })[ranks.rank()];
}

}  // namespace

void Mail::check_in() {
  was_told_ = count_failures(ranks_, {}).parts > 0;
  if (was_told_) throw std::runtime_error("another rank failed");
}

std::string Mail::give_up(const char* reason) {
  batches_.clear();
  Failures all{1};
  if (!was_told_) {
    std::string_view(reason).copy(all.reason.data(), all.reason.size() - 1);
    for (std::uint32_t to = 0; to < parts(); ++to) {
      if (to != part()) send(to, {}, failure);
    }
  }
  // The first of these may meet the check_in() of parts that have not yet heard.
  do {
    all = count_failures(ranks_, {1, all.reason});
  } while (all.parts < ranks_.size());
  for (std::uint64_t due = count_batches(ranks_, sent_); batches_read_ + early_.size() < due; --due)
    ranks_.take();
  return all.reason.data();
}

std::string& Mail::batch_for(std::uint32_t to) { return batches_[to]; }

void Mail::send(std::uint32_t to, std::string batch, std::uint32_t round) {
  std::uint64_t& count = sent_[to];
  batch.append(reinterpret_cast<const char*>(&round), sizeof round);
  ranks_.post(static_cast<int>(to), std::move(batch));
  ++count;
}

void Mail::flush() {
  for (auto& [to, batch] : batches_) send(to, std::move(batch), round_);
  batches_.clear();
}

std::uint64_t Mail::batches_due() {
  check_in();
  return count_batches(ranks_, sent_);
}

std::string Mail::next_batch(std::uint32_t round) {
  auto found = std::ranges::find(early_, round, round_of);
  while (found == early_.end()) {
    std::string& batch = early_.emplace_back();
    try {
      batch = ranks_.take();
    } catch (const std::exception&) {
      early_.pop_back();
      throw;
    }
    was_told_ = round_of(batch) == failure;
    if (was_told_) throw std::runtime_error("another rank failed");
    found = early_.end() - (round_of(batch) == round ? 1 : 0);
  }
  std::string batch = std::move(*found);
  early_.erase(found);
  ++batches_read_;
  batch.resize(batch.size() - sizeof round);
  return batch;
}

}  // namespace sonde::waits
