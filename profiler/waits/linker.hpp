// What the stages of link() share.
#pragma once

#include "waits/graph.hpp"
#include "waits/mail.hpp"

namespace sonde::waits {

/// Finds items by their `key`.
template <class Item>
class ByKey {
 public:
  explicit ByKey(const std::vector<Item>& items) : items_(items) {
    index_.extend_to(items.size(), [&](std::uint32_t at) { return items[at].key; });
  }
  [[nodiscard]] const Item* find(std::uint64_t key) const {
    const auto at = index_.find(key, [&](std::uint32_t one) { return items_[one].key == key; });
    return at ? &items_[*at] : nullptr;
  }

 private:
  const std::vector<Item>& items_;
  model::FlatIndex index_;
};

/// The beginning of an edge.
struct Source {
  Address address{};
  std::int64_t ns = 0;
  std::uint32_t peer = 0;
};

class Linker {
 public:
  Linker(Mail& used, Graph& linked, std::span<const std::uint32_t> parts);

  /// None for a rank that has no trace.
  [[nodiscard]] std::uint32_t part_of(int rank) const {
    return rank >= 0 && rank < std::ssize(parts_) ? parts_[rank] : none;
  }
  [[nodiscard]] int rank_of(std::uint32_t step) const {
    return graph.tracks[graph.steps[step].track].rank;
  }
  [[nodiscard]] Source source(std::uint32_t step) const {
    const Step& from = graph.steps[step];
    return {
        {mail.part(), step}, from.entry, from.track != none ? graph.tracks[from.track].key() : 0};
  }
  /// The other step of a request: `step` itself for a blocking call, and none if it is not in this
  /// window.
  [[nodiscard]] std::uint32_t other_step(std::uint64_t request, std::uint32_t step) const {
    if (request == 0) return step;
    const Mark* found = requests_.find(request);
    return found != nullptr ? found->step : none;
  }

  /// Adds an edge to a step of this part, unless that ended before the source began.
  bool connect(const Source& from, std::uint32_t to, WaitState state);
  /// A new hub that stands for the latest of these, of which there is one at least.
  Source latest_of(std::span<const Source> sources);

  Mail& mail;
  Graph& graph;
  /// By rank: the most by which one of its messages seems to have come before it was sent.
  std::map<int, std::int64_t> behind_ns;

 private:
  std::span<const std::uint32_t> parts_;
  ByKey<Mark> requests_;
};

void link_messages(Linker& linker);
void link_collectives(Linker& linker);
void link_threads(Linker& linker);
void link_gpus(Linker& linker);

/// Finds the edges of a window, and the waiting of each step. `parts` has the part of each rank.
void link(Mail& mail, Graph& graph, std::span<const std::uint32_t> parts);

}  // namespace sonde::waits
