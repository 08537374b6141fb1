// What a rule about a GPU is given, and the table of those rules.
#pragma once

#include "analysis/advice/advice.hpp"
#include "analysis/advice/gpu_use.hpp"
#include "analysis/kernel_names.hpp"

namespace sonde::analysis {

using Judged = std::optional<Verdict>;

struct Scope {
  const Profile& profile;
  PathId row;
  const std::vector<PathId>& launched;
  const GpuUse& use;
  double own_ns;
  const std::map<model::FrameId, double>& all_launches;
  const KernelNames& names;

  [[nodiscard]] model::Frame frame() const { return profile.tree[row]; }
  [[nodiscard]] double value(MetricId metric) const { return profile.value(row, metric); }
  [[nodiscard]] double wall_ns() const { return static_cast<double>(profile.wall_ns(row)); }

  /// No change on the host can gain more, since the kernels must still run.
  [[nodiscard]] double gain_limit_ns() const {
    return std::max(use.idle_ns, wall_ns() - use[GpuUse::kernels].gpu_ns);
  }

  /// Whether the program has a region of its own around the row.
  [[nodiscard]] bool is_annotated() const {
    for (PathId at = row; at != root_path; at = profile.tree.parent(at)) {
      if (profile.tree.kind(at) <= model::FrameKind::loop) return true;
    }
    return false;
  }

  [[nodiscard]] std::string metadata(const char* key) const {
    return profile.metadata.contains(key) ? profile.metadata.at(key) : "";
  }
};

/// A call's part in a fault.
using Weight = double (*)(const GpuUse& call);

inline double idling(const GpuUse& call) { return call.idle_ns; }

struct Rule {
  const char* name;
  Judged (*judge)(const Scope&);
  enum Rows : std::uint8_t { of_calls, of_regions, of_any, of_regions_and_functions } rows;
  bool needs_gaps;
  Weight weight;
  model::Remedy::Kind remedy;
  Weight is_changed = weight;  ///< by the remedy, if it is more than 0
};

std::span<const Rule> gpu_rules();

}  // namespace sonde::analysis
