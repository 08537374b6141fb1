// What follows from the shape of a tree, and the summary of a profile that reports show.
#pragma once

#include "model/summary.hpp"

namespace sonde::analysis {

using model::CallTree;
using model::MetricId;
using model::PathId;
using model::Profile;
using model::root_path;
using model::Summary;

struct Placed {
  PathId path;
  std::uint32_t depth;
};

/// The paths below `top`, each followed by its descendants. Siblings keep their order or, with
/// `by`, have the largest of that metric first; either way the rows among them come last.
std::vector<Placed> depth_first(const Summary& summary, std::optional<MetricId> by = {},
                                PathId top = root_path);

/// The parent of a path, or if that is a caller, the row above the callers.
PathId enclosing_row(const CallTree& tree, PathId path);

/// The names along a path, joined by `/`, for a message: a deep path loses its start.
std::string path_name(const CallTree& tree, PathId path);

/// For each path, its wall time less that of its children; zero where children on several threads
/// add up to more.
std::vector<std::uint64_t> exclusive_ns(const Profile& profile);

/// For each path, a metric's values at and below it, combined.
model::Column<model::Number> inclusive(const Profile& profile, MetricId metric);

/// For each row, the GPU work that it launched itself, in the order of is_listed_before().
using GpuWork = model::Column<std::vector<PathId>>;
GpuWork gpu_work_of(const Profile& profile);

/// By kind, name, direction and roles.
bool is_listed_before(const model::Frame& a, const model::Frame& b);

/// How long any of the work at or below a row kept a GPU busy, if that is known. The row's own
/// figure lacks the launches that were read with counters, each of which ran alone.
std::optional<double> busy_ns(const Profile& profile, PathId row, double gpu_ns, double counted_ns);

/// Where the sampler found a thread.
struct Stack {
  PathId row;
  std::uint32_t thread;
  std::vector<model::FrameId> functions;  ///< the innermost first
  PathId path;                            ///< which has the samples

  auto operator<=>(const Stack&) const = default;
};

/// In rising order.
std::vector<Stack> stacks_of(const Profile& profile);

enum class Kernels {
  none,
  own,    ///< a path for each kernel, under the row that launched it
  below,  ///< and under every row above that, the longest first
};

/// The rows, each with its times and with every metric of the profile, and then the kernels. With
/// `functions`, sampled call paths follow, and they have the samples in place of the rows.
Summary summarise(const Profile& profile, Kernels kernels = Kernels::none, bool functions = false);

}  // namespace sonde::analysis
