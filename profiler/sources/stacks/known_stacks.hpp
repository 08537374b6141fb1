// Recognising a stack without unwinding it.
#pragma once

#include <deque>
#include <vector>

#include "core/paths.hpp"

namespace sonde::stacks {

/// A word of the stack that decided which way an unwinding went.
struct StackWord {
  std::uintptr_t address;
  std::uintptr_t value;
};

/// The stacks that one thread has unwound. An unwinding that starts at the same place and finds the
/// same words goes the same way, so it is enough to compare those words, and their addresses are
/// known beforehand. Stacks that begin alike form a trie. Only that thread uses it.
class KnownStacks {
 public:
  /// `start` is the first stack pointer and the first instruction, in that order.
  [[gnu::no_sanitize("address", "thread")]] core::SiteId find(StackWord start) {
    missed_ = {nullptr, start.address, start.value};
    const Stack* stack = follow(missed_);
    for (std::size_t index = 0; stack != nullptr;) {
      const StackWord* const words = stack->words.data();
      const std::size_t count = stack->words.size();
      while (index < count && word_at(words[index].address) == words[index].value) ++index;
      if (index == count) return stack->site;
      missed_ = {stack, index, word_at(words[index].address)};
      stack = follow(missed_);
      ++index;
    }
    return core::no_site;
  }

  /// For the stack that find() has just missed. Its words must stay readable while the thread
  /// lives.
  void add(std::vector<StackWord> words, core::SiteId site) {
    constexpr std::size_t most_words = 1U << 21U;  // PyTorch has thousands of stacks of 100 frames
    words_ += words.size();
    if (words_ > most_words) return clear();
    stacks_.push_back({missed_, std::move(words), site});
    index_.extend_to(stacks_.size(), [&](std::uint32_t id) { return stacks_[id].fork.hash(); });
  }

  void clear() {
    index_ = {};
    stacks_.clear();
    words_ = 0;
  }

 private:
  struct Stack;

  /// Where a stack leaves another: the number of a word, and its value. From no other, it is a
  /// start.
  struct Fork {
    const Stack* from;
    std::uintptr_t index;
    std::uintptr_t value;

    [[nodiscard]] std::size_t hash() const {
      return reinterpret_cast<std::uintptr_t>(from) + 31 * index + 1021 * value;
    }
    bool operator==(const Fork&) const = default;
  };
  struct Stack {
    Fork fork;
    std::vector<StackWord> words;
    core::SiteId site;
  };

  [[gnu::no_sanitize("address", "thread")]] static std::uintptr_t word_at(std::uintptr_t address) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return *reinterpret_cast<const volatile std::uintptr_t*>(address);
  }

  [[nodiscard]] const Stack* follow(const Fork& fork) const {
    const auto found =
        index_.find(fork.hash(), [&](std::uint32_t id) { return stacks_[id].fork == fork; });
    return found ? &stacks_[*found] : nullptr;
  }

  std::deque<Stack> stacks_;
  model::FlatIndex index_;  ///< of `stacks_` by their forks
  Fork missed_{};
  std::size_t words_ = 0;
};

}  // namespace sonde::stacks
