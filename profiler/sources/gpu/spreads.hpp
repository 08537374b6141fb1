// How the launches of one kernel, or the copies in one direction, differ among themselves.
#pragma once

#include <map>

#include "model/profile.hpp"
#include "sources/gpu/record.hpp"

namespace sonde::gpu {

/// Its size does not depend on the number of launches. Not thread-safe.
class Spreads {
 public:
  /// `ns` is the time of the work, if it is known.
  void add(const Record& record, std::optional<std::uint64_t> ns) {
    if (record.activity.kind == Kind::kernel) add_kernel(record.shape, ns);
    if (record.activity.kind != Kind::copy) return;
    const auto& classes = launch::size_classes;
    const auto size = std::ranges::upper_bound(classes, record.bytes / record.count) - 1;
    Copies& copies = copies_[{static_cast<std::size_t>(record.memory), size - classes.begin()}];
    copies.count += record.count;
    copies.ns += ns.value_or(0);
    copies.bytes += record.bytes;
    if (!ns) copies.untimed += record.count;
  }

  void add_to(model::Profile& profile, model::PathId work) const {
    const auto add = [&](const model::Metric& metric, model::Number value) {
      profile.add(work, profile.metrics.add(metric), value);
    };
    for (std::size_t figure = 0; figure < launch::figure_count; ++figure) {
      if (std::isnan(least_.figures[figure])) continue;
      add(launch::least(figure), least_.figures[figure]);
      add(launch::most(figure), most_.figures[figure]);
    }
    if (occupancy_ns_ > 0) add(launch::occupancy_by_time(), occupancy_ns_);
    for (std::size_t limit = 0; limit < launch::limit_names.size(); ++limit) {
      if (most_.limits[limit]) add(launch::limited_by(limit), 1);
    }
    for (const auto& [sort, copies] : copies_) {
      const auto [memory, size] = sort;
      add(launch::of_copies(memory, size, "count"), copies.count);
      add(launch::of_copies(memory, size, "ns"), copies.ns);
      add(launch::of_copies(memory, size, "bytes"), copies.bytes);
      if (copies.untimed > 0) add(launch::of_copies(memory, size, "untimed"), copies.untimed);
    }
  }

 private:
  struct Copies {
    std::uint64_t count = 0;
    std::uint64_t ns = 0;
    std::uint64_t bytes = 0;
    std::uint64_t untimed = 0;
  };

  void add_kernel(Shape shape, std::optional<std::uint64_t> ns) {
    if (ns) shape.figures[launch::ns] = static_cast<double>(*ns);
    for (std::size_t figure = 0; figure < launch::figure_count; ++figure) {
      const double value = shape.figures[figure];
      if (std::isnan(value)) continue;
      double& least = least_.figures[figure];
      double& most = most_.figures[figure];
      least = least < value ? least : value;  // in this order, a NaN gives way to the value
      most = most > value ? most : value;
    }
    most_.limits |= shape.limits;
    const double weighted = shape.figures[launch::occupancy] * shape.figures[launch::ns];
    if (!std::isnan(weighted)) occupancy_ns_ += weighted;
  }

  Shape least_;
  Shape most_;
  double occupancy_ns_ = 0;
  std::map<std::pair<std::size_t, std::size_t>, Copies> copies_;  ///< by memory and class of size
};

}  // namespace sonde::gpu
