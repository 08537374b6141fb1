#include "output/columns.hpp"

namespace sonde::output {
namespace {

using model::Spread;

struct Unit {
  double size;
  int decimals;
};

Unit unit_of(Figure figure) {
  using enum Figure;
  const auto is_among = [&](std::initializer_list<Figure> figures) {
    return std::ranges::count(figures, figure) > 0;
  };
  if (is_among({time, own_time, thread_time, gpu_time, own_gpu_time, gpu_copy_time,
                own_gpu_copy_time, gpu_busy, work, wait, least_work, most_work})) {
    return {1e9, 6};
  }
  if (is_among({to_device, to_host, on_device, copied, allocated, freed})) return {1e6, 6};
  if (figure == gpu_joules) return {1, 1};
  if (is_among({host_peak, gpu_peak})) return {1e6, 3};
  return {1, is_among({slowest_rate, fastest_rate}) ? 2 : 0};
}

double mean(const Spread& spread) { return spread.sum / spread.ranks; }

double value_of(const Spread& spread, Over over) {
  const std::array<double, 6> values{spread.min, mean(spread),          spread.max,
                                     spread.sum, 1.0 * spread.max_rank, 1.0 * spread.ranks};
  return values.at(static_cast<std::size_t>(over));
}

/// A cell that `compute` fills if the entry has the figure.
template <class Compute>
Cell cell_of(const Entry& entry, Figure figure, Compute compute) {
  const Spread* spread = entry.find(figure);
  if (spread == nullptr) return {};
  return spread->ranks == 0 ? Cell{std::nullopt, true} : compute(*spread);
}

/// Caliper's ways to title a figure over several ranks.
class Appender {
 public:
  Appender(bool across_ranks, Columns& columns) : across_ranks_(across_ranks), columns_(columns) {}

  void plain(const std::string& title, Figure figure, Over over) const {
    columns_.push_back(column(title, figure, over));
  }

  void prefixed(const std::string& title, Figure figure) const {
    if (!across_ranks_) return plain(title, figure, Over::total);
    plain("Min " + title, figure, Over::min);
    plain("Avg " + title, figure, Over::avg);
    plain("Max " + title, figure, Over::max);
    plain("Total " + title, figure, Over::total);
  }

  void suffixed(const std::string& title, Figure figure) const {
    if (!across_ranks_) return plain(title, figure, Over::total);
    plain(title + " (avg)", figure, Over::avg);
    plain(title + " (max)", figure, Over::max);
  }

  void calls() const {
    if (!across_ranks_) return plain("Calls", Figure::visits, Over::total);
    plain("Calls/rank (min)", Figure::visits, Over::min);
    suffixed("Calls/rank", Figure::visits);
    plain("Calls (total)", Figure::visits, Over::total);
  }

  void range(const std::string& title, Figure least, Figure sum, Figure count, Figure most) const {
    plain(title + " (min)", least, Over::min);
    columns_.push_back(ratio(title + " (avg)", sum, count));
    plain(title + " (max)", most, Over::max);
  }

 private:
  bool across_ranks_;
  Columns& columns_;
};

void append_gpu(const Sheet& sheet, const Layout& layout, const Appender& add) {
  if (layout.gpu_time) {
    add.prefixed("GPU time (E)", Figure::own_gpu_time);
    add.prefixed("GPU time (I)", Figure::gpu_time);
  }
  if (layout.gpu_busy) add.suffixed("GPU Busy", Figure::gpu_busy);
  if (layout.gpu_energy) add.suffixed("GPU Joules", Figure::gpu_joules);
  if (layout.copies) {
    add.suffixed("Copy CPU->GPU", Figure::to_device);
    add.suffixed("Copy GPU->CPU", Figure::to_host);
    if (any_has(sheet, Figure::on_device)) add.suffixed("Copy GPU->GPU", Figure::on_device);
  }
}

}  // namespace

Column column(std::string title, Figure figure, Over over) {
  const Unit unit = over == Over::max_rank || over == Over::ranks ? Unit{1, 0} : unit_of(figure);
  const int decimals = over == Over::avg ? std::max(unit.decimals, 1) : unit.decimals;
  return {std::move(title), decimals, [=](const Entry& entry) {
            return cell_of(entry, figure, [&](const Spread& spread) {
              return Cell{value_of(spread, over) / unit.size};
            });
          }};
}

Column percent(std::string title, Figure part, Figure whole, const Entry* whole_of) {
  return {std::move(title), 2, [=](const Entry& entry) {
            return cell_of(entry, part, [&](const Spread& spread) {
              const Spread* all = (whole_of != nullptr ? *whole_of : entry).find(whole);
              if (all != nullptr && all->ranks == 0) return Cell{std::nullopt, true};
              return all == nullptr || all->sum == 0 ? Cell{}
                                                     : Cell{100 * mean(spread) / mean(*all)};
            });
          }};
}

Column share(std::string title, Figure part, const Entry& whole_of, Figure whole) {
  return {std::move(title), 2, [part, all = whole_of.sum(whole)](const Entry& entry) {
            return cell_of(entry, part, [&](const Spread& spread) {
              return all == 0 ? Cell{} : Cell{100 * spread.sum / all};
            });
          }};
}

Column ratio(std::string title, Figure above, Figure below, double scale) {
  return {std::move(title), scale == 1 ? 0 : 2, [=](const Entry& entry) {
            return cell_of(entry, above, [&](const Spread& spread) {
              const Spread* divisor = entry.find(below);
              if (divisor != nullptr && divisor->ranks == 0) return Cell{std::nullopt, true};
              return entry.sum(below) == 0 ? Cell{} : Cell{scale * spread.sum / entry.sum(below)};
            });
          }};
}

bool any_has(const Sheet& sheet, Figure figure, double above) {
  return std::any_of(sheet.entries.begin() + 1, sheet.entries.end(), [&](const Entry& entry) {
    const Spread* spread = entry.find(figure);
    return spread != nullptr && spread->max > above;
  });
}

void append_ranks(const Sheet& sheet, Figure figure, Columns& columns) {
  if (sheet.ranks == 1) return;
  columns.push_back(column("Slowest rank", figure, Over::max_rank));
  const auto lacks_ranks = [&](const Entry& entry) {
    const Spread* spread = entry.find(figure);
    return spread != nullptr && spread->ranks < sheet.ranks;
  };
  if (std::ranges::any_of(sheet.entries, lacks_ranks)) {
    columns.push_back(column("Ranks", figure, Over::ranks));
  }
}

void append_optional(const Sheet& sheet, const Layout& layout, bool across_ranks,
                     Columns& columns) {
  using enum Figure;
  const Appender add(across_ranks, columns);
  append_gpu(sheet, layout, add);
  if (any_has(sheet, threads, 1)) {
    add.plain("Threads", threads, Over::max);
    add.plain(across_ranks ? "Thread Time (avg)" : "Thread Time", thread_time, Over::avg);
  }
  if (layout.calls) {
    add.calls();
    if (any_has(sheet, iterations)) add.suffixed("Iterations", iterations);
  }
  if (layout.visit_stats) {
    add.plain("Visits", visits, Over::total);
    add.range("Nsec/visit", shortest_visit, thread_time, visits, longest_visit);
  }
  if (layout.message_sizes) {
    add.range("Msg size", smallest_message, message_bytes, messages, largest_message);
    if (any_has(sheet, file_bytes_read)) add.plain("Bytes read", file_bytes_read, Over::total);
    if (any_has(sheet, file_bytes_written))
      add.plain("Bytes written", file_bytes_written, Over::total);
  }
  if (layout.message_counts) {
    add.suffixed("Msgs sent", sent);
    add.suffixed("Msgs recvd", received);
    add.plain(across_ranks ? "Collectives (max)" : "Collectives", collectives, Over::max);
  }
  if (any_has(sheet, copied)) add.plain("Deep copy MB", copied, Over::avg);
  if (any_has(sheet, allocated)) add.plain("Allocated MB", allocated, Over::avg);
  if (any_has(sheet, freed)) add.plain("Freed MB", freed, Over::avg);
  if (layout.host_peak) add.plain("Mem HWM MB", host_peak, Over::max);
  if (layout.gpu_peak) add.plain("GPU Mem HWM MB", gpu_peak, Over::max);
}

}  // namespace sonde::output
