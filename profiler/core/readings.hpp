// The readings of figures on one thread, by path. They are kept apart from the nodes, since a
// thread with no region open reads for the path that it hangs under.
#pragma once

#include <cmath>
#include <unordered_map>
#include <utility>

#include "core/active_features.hpp"
#include "core/guest.hpp"
#include "core/paths.hpp"

namespace sonde::core {

/// The numbers of the metrics of a model::Figure. It lasts as long as the process.
using FigureIds = std::vector<model::MetricId>;

/// Any number of readings.
struct Spread {
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  double sum = 0;
  double least = infinity;
  double most = -infinity;
  double count = 0;

  static Spread of(double value, double times = 1) { return {value * times, value, value, times}; }
  void merge(const Spread& other) {
    *this = {sum + other.sum, std::min(least, other.least), std::max(most, other.most),
             count + other.count};
  }
};

class Readings {
 public:
  /// Only the thread that holds the tree may call this.
  void add(PathId path, const FigureIds& figure, const Spread& more) {
    const std::uint64_t key = std::uint64_t{figure.front().index} << 32U | path;
    auto found = counters_.find(key);
    if (found == counters_.end()) [[unlikely]] {
      const MarkedLock lock(mutex_);
      found = counters_.try_emplace(key, path, &figure).first;
      constexpr std::size_t in_recording = 256;
      memory_budget::note_taken(sizeof(Counter) + in_recording, in_recording);
    }
    Counter& counter = found->second;
    counter.sum.add(more.sum);
    if (more.least < counter.least.get()) counter.least.set(more.least);
    if (more.most > counter.most.get()) counter.most.set(more.most);
    counter.count.add(more.count);
  }

  /// Calls `sink(path, metric, value)` with what is new since the last delta. Any thread may call
  /// this; the extremes of a reading that comes meanwhile may be missed.
  void take_delta(auto sink) {
    const std::scoped_lock lock(mutex_);
    for (auto& [key, counter] : counters_) {
      const double count = counter.count.get();
      const double sum = counter.sum.get();
      if (count == counter.taken_count && sum == counter.taken_sum) continue;
      const std::array news{sum - std::exchange(counter.taken_sum, sum), counter.least.get(),
                            counter.most.get(), count - std::exchange(counter.taken_count, count)};
      counter.least.set(Spread::infinity);
      counter.most.set(-Spread::infinity);
      for (std::size_t index = 0; index < counter.figure->size(); ++index) {
        if (std::isfinite(news[index])) sink(counter.path, (*counter.figure)[index], news[index]);
      }
    }
  }

 private:
  struct Counter {
    Counter(PathId its_path, const FigureIds* its_figure) : path(its_path), figure(its_figure) {}

    PathId path;
    const FigureIds* figure;
    Relaxed<double> sum;
    Relaxed<double> least{Spread::infinity};
    Relaxed<double> most{-Spread::infinity};
    Relaxed<double> count;
    double taken_sum = 0;  ///< the reader's, as is the next
    double taken_count = 0;
  };

  std::mutex mutex_;
  /// Grows, and is read by other threads, under `mutex_`.
  std::unordered_map<std::uint64_t, Counter> counters_;
};

}  // namespace sonde::core
