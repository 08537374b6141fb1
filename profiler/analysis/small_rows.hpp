// Shortening a summary: the rows that matter little become one row for each parent.
#pragma once

#include <span>

#include "analysis/tree.hpp"

namespace sonde::analysis {

/// For each path, whether it has `least_share` of the run in one of the times among the `shown`
/// metrics, on any rank, or lies above a path that has. GPU time and sampled time are shares of
/// their own totals. A path whose times could not be measured is never small.
std::vector<bool> large_paths(const Summary& summary, std::span<const MetricId> shown,
                              double least_share);

/// The paths that stay, in the order of depth_first(). The other children of each are replaced by
/// one path such as `(12 smaller rows)`, which comes last. Kernels get a path apart, since the rows
/// beside them have their time too. The least and the most over ranks of such a path are sums, and
/// so only bounds; its `max_rank` is negative where that is unknown.
Summary with_others_folded(const Summary& summary, const std::vector<bool>& stays,
                           std::optional<MetricId> by = {});

/// The source of a folded path's frame, which keeps it apart from a region of the same name.
constexpr std::string_view folded_source = "folded";

/// As in `(12 smaller rows)`.
std::string name_of_folded(std::size_t count, std::string_view noun = "row");

/// PyTorch gives each call of an operator a range of its own, such as `aten::mul, seq = 17`, so
/// that every range is small. This gives a region the name of its operator.
model::Frame without_serial_number(const model::Frame& frame);

}  // namespace sonde::analysis
