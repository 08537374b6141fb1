#include "analysis/kernel_names.hpp"

#include <fmt/format.h>

#include <set>

#include "analysis/filter.hpp"
#include "analysis/kernel_stem.hpp"
#include "support/function_names.hpp"
#include "support/text.hpp"

namespace sonde::analysis {
namespace {

using model::Frame;
using model::FrameKind;
using std::string_view;

constexpr std::size_t npos = string_view::npos;

struct Candidate {
  std::string full_name;
  std::string file;
  std::string stem;
  std::string arguments;
  std::string* result;
  std::vector<std::string> words{};  ///< the kernel's qualified name, and then its arguments
  std::vector<std::string> marks{};  ///< the words that tell it from others with the same stem
};
using Group = std::vector<Candidate*>;

/// The qualified names, types, numbers and lambdas of a demangled name. A number says less than a
/// type, and so do the numbered lambdas that have no parameters, so both come last.
std::vector<std::string> words_of(string_view name) {
  constexpr string_view anonymous = "(anonymous namespace)::";
  if (name.starts_with("void ")) name.remove_prefix(5);
  std::vector<std::string> words(1);
  while (!name.empty()) {
    const bool is_lambda = name.starts_with('{');
    std::size_t length = is_lambda ? support::end_of_token(name, 0) : 1;
    if (name.starts_with(anonymous)) {
      length = anonymous.size();
    } else if (is_lambda) {
      words.back() = name.substr(0, length);
    } else if (string_view("<>(),").find(name[0]) != npos) {
      if (!words.back().empty()) words.emplace_back();
    } else if (!words.back().empty() || (name[0] != ' ' && name[0] != ':')) {
      words.back() += name[0];
    }
    name.remove_prefix(length);
  }
  std::ranges::stable_partition(words, [](string_view word) {
    return word.find_first_of("-0123456789") != 0 && !word.starts_with("{lambda()");
  });
  return words;
}

/// The last `count` parts of a qualified name. A lambda's parts are its number and its parameters.
string_view tail_of(string_view word, std::size_t count) {
  if (const std::size_t mark = word.rfind(")#"); word.starts_with("{lambda(") && mark != npos) {
    if (count == 1) return word.substr(mark + 1, word.size() - mark - 2);
    return count == 2 ? word.substr(8, mark - 8) : word;
  }
  std::size_t start = word.size();
  for (; count > 0 && start != npos; --count)
    start = start > 0 ? word.rfind("::", start - 1) : npos;
  return start == npos ? word : word.substr(start + 2);
}

string_view word_of(const Candidate* one, std::size_t index) {
  return index < one->words.size() ? one->words[index] : string_view();
}

/// How many parts of these words it takes to tell them apart.
std::size_t parts_needed(const std::map<string_view, Group>& by_word) {
  constexpr std::size_t most_parts = 8;
  for (std::size_t count = 1;; ++count) {
    std::set<string_view> tails;
    for (const auto& [word, group] : by_word) tails.insert(tail_of(word, count));
    if (tails.size() == by_word.size() || count == most_parts) return count;
  }
}

/// Marks the members with the first word in which they differ, and so on for those still alike.
void tell_apart(Group all) {
  std::vector<std::pair<Group, std::size_t>> waiting{{std::move(all), 0}};
  while (!waiting.empty()) {
    const auto [group, index] = std::move(waiting.back());
    waiting.pop_back();
    const auto has_word = [at = index](const Candidate* one) { return at < one->words.size(); };
    if (group.size() < 2 || std::ranges::none_of(group, has_word)) continue;
    std::map<string_view, Group> by_word;
    for (Candidate* one : group) by_word[word_of(one, index)].push_back(one);
    const std::size_t parts = parts_needed(by_word);
    for (const auto& [word, alike] : by_word) {
      waiting.emplace_back(alike, index + 1);
      if (by_word.size() == 1 || word.empty()) continue;
      for (Candidate* one : alike) {
        const string_view own = tail_of(word, 1);
        if (index == 0 && parts > 1 && one->stem.starts_with(own)) {
          one->stem.replace(0, own.size(), tail_of(word, parts));  // the namespaces differ
        } else {
          one->marks.emplace_back(tail_of(word, parts));
        }
      }
    }
  }
}

std::string clipped(const std::string& text, std::size_t width) {
  return text.size() <= width ? text : support::clip_middle(support::printable(text), width);
}

/// Long marks are cut first, then the name before its arguments, and only then the whole.
std::string text_of(const Candidate& one, std::size_t width) {
  constexpr std::size_t least_marks = 18;
  constexpr std::size_t least_name = 12;
  const auto room_beside = [&](std::size_t taken, std::size_t least) {
    return std::max(width - std::min(width, taken), least);
  };
  const std::size_t split = std::min(one.stem.find('<'), one.stem.size());
  std::string end = one.stem.substr(split);
  if (!one.marks.empty())
    end += clipped(fmt::format(" ({})", fmt::join(one.marks, ", ")),
                   room_beside(one.stem.size(), least_marks));
  return clipped(clipped(one.stem.substr(0, split), room_beside(end.size(), least_name)) + end,
                 width);
}

std::vector<Frame> kernels_in(const model::Frames& frames) {
  std::vector<Frame> kernels;
  for (model::FrameId id = 0; id < frames.size(); ++id) {
    if (frames.kind(id) == FrameKind::kernel) kernels.push_back(frames[id]);
  }
  return kernels;
}

std::array<std::string, 3> key_of(const Frame& frame) {
  return {std::string(frame.name), std::string(frame.detail), std::string(frame.location.file)};
}

}  // namespace

KernelNames::KernelNames(const model::Frames& frames, std::size_t width)
    : KernelNames(kernels_in(frames), width) {}

KernelNames::KernelNames(std::span<const Frame> frames, std::size_t width) : width_(width) {
  for (const Frame& frame : frames) {
    if (frame.kind == FrameKind::kernel) names_[key_of(frame)];
  }
  std::deque<Candidate> candidates;
  std::map<std::string, std::size_t> stems;
  for (auto& [key, name] : names_) {
    const auto& [stored, label, file] = key;
    const std::string full_name = support::demangled(stored);  // an older file may have a symbol
    auto [stem, arguments] = kernel_stem(full_name, label);
    ++stems[stem];
    candidates.push_back({full_name, file, std::move(stem), std::move(arguments), &name});
  }
  std::map<std::pair<std::string, std::string>, Group> by_stem;
  for (Candidate& one : candidates) {
    if (stems[one.stem] > 1) one.stem += one.arguments;
    if (!one.file.empty()) one.marks.push_back(one.file);
    by_stem[{one.stem, one.file}].push_back(&one);
  }
  for (const auto& [stem, group] : by_stem) {
    if (group.size() == 1) continue;
    for (Candidate* one : group) one->words = words_of(one->full_name);
    tell_apart(group);
  }
  std::map<std::string, std::size_t> uses;
  for (const Candidate& one : candidates) ++uses[*one.result = text_of(one, width)];
  std::map<std::string, std::size_t> numbers;
  for (const Candidate& one : candidates) {
    const std::string alike = *one.result;
    if (uses[alike] == 1) continue;
    do {
      const std::string number = fmt::format(" [{}]", ++numbers[alike]);
      *one.result = text_of(one, std::max(width, number.size() + 2) - number.size()) + number;
    } while (!uses.try_emplace(*one.result, 1).second);
  }
}

std::string KernelNames::operator[](const Frame& frame) const {
  const auto found = frame.kind == FrameKind::kernel ? names_.find(key_of(frame)) : names_.end();
  return found != names_.end() ? found->second : std::string(frame.title());
}

std::string KernelNames::fitted(const Frame& frame) const {
  if (frame.kind != FrameKind::kernel) return std::string(frame.title());
  const bool identifies = frame.detail.empty() && frame.location.file.empty();
  // A name without parameters could be the short name of another kernel.
  const bool stays = identifies && frame.name.size() <= width_ && frame.name.ends_with(')');
  return stays ? std::string(frame.name) : (*this)[frame];
}

Profile with_labels_of_rows(Profile profile) {
  const CallTree& all = profile.tree;
  const auto label_of = [&](PathId path) -> string_view {
    if (all.kind(path) != FrameKind::kernel) return "";
    const Frame kernel = all[path];
    const PathId call = all.parent(path);
    if (!kernel.detail.empty() || all[call].has(model::role::graph) ||
        kernel.name.find("Kokkos::Impl::cuda_parallel_launch") == npos)
      return "";
    const Frame row = all[all.kind(call) == FrameKind::gpu_call ? enclosing_row(all, call) : call];
    return row.source == "kokkos" ? row.name : "";
  };
  PathId first = 1;
  while (first < all.size() && label_of(first).empty()) ++first;
  if (first == all.size()) return profile;
  return with_frames_at(profile, [&](PathId path) {
    Frame frame = all[path];
    if (const string_view label = label_of(path); !label.empty()) frame.detail = label;
    return frame;
  });
}

Profile without_kernel_labels(Profile profile) {
  if (!has_kernel_labels(profile.tree)) return profile;
  return with_frames(profile, [](const Frame& frame) {
    return frame.kind == FrameKind::kernel ? Frame{frame.kind, frame.name, "", frame.roles} : frame;
  });
}

bool has_kernel_labels(const CallTree& tree) {
  return std::ranges::any_of(kernels_in(tree.frames()), [](const Frame& kernel) {
    return !kernel.detail.empty() || !kernel.location.file.empty();
  });
}

}  // namespace sonde::analysis
