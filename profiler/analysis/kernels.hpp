// The GPU's kernels and copies as flat tables, wherever they were launched. Times are nanoseconds,
// and sums are over all ranks. A figure that the profile lacks has no value.
#pragma once

#include "analysis/call_sites.hpp"
#include "analysis/kernel_load.hpp"
#include "analysis/kernel_names.hpp"
#include "model/launch_metrics.hpp"

namespace sonde::analysis {

/// The least and the most that any launch had.
struct Spread {
  double least = 0;
  double most = 0;

  [[nodiscard]] bool varies() const { return least != most; }
};

/// Some launches of kernels, or some copies.
struct Launches {
  std::optional<double> count;
  std::optional<double> ns;
  std::optional<double> mean_ns;
  std::optional<double> share;  ///< from 0 to 1, of the time of all kernels, or of all copies
  int ranks = 0;                ///< that had any
  /// By model::launch::Figure, as in `figures[model::launch::registers]`.
  std::array<std::optional<Spread>, model::launch::figure_count> figures{};
  std::optional<double> occupancy;  ///< in percent; the mean over the launches, by their time
  std::vector<std::string_view> limits{};  ///< of the occupancy, from model::launch::limit_names
};

/// The launches of a kernel from one place.
struct LaunchSite : Launches {
  model::Place place;
  std::string callers;  ///< with Callers::paths: as in `main > solve > sweep`
};

struct Kernel : Launches {
  std::string name;  ///< from KernelNames
  std::string full_name;
  std::string label;               ///< Kokkos's
  std::vector<LaunchSite> sites;   ///< the longest first; empty if they are unknown
  bool is_folded = false;          ///< it stands for all the small kernels, and has only their sums
  std::optional<KernelLoad> load;  ///< if it has samples
};

struct Copies : Launches {
  model::Direction direction = model::Direction::none;
  std::string memory;                     ///< from model::launch::memory_names; empty if unknown
  std::optional<std::size_t> size_class;  ///< an index of model::launch::size_classes
  std::optional<double> bytes;
  std::optional<double> bytes_per_ns;  ///< which is GB/s
};

struct KernelTable {
  std::vector<Kernel> kernels;  ///< the longest first
  std::vector<Copies> copies;   ///< by direction, memory and size
  Launches all_kernels;
  Launches all_copies;
  Launches memsets;
};

/// Of one rank's profile, with all its callers. Summary::merge() adds other ranks. `shown` is
/// `sites` or `paths`.
Summary summarise_kernels(const Profile& profile, Callers shown = Callers::sites,
                          const NameTest& skipped = {});

/// The summary comes from summarise_kernels().
KernelTable kernel_table(const Summary& summary, std::size_t name_width = KernelNames::usual_width);

/// Of at least one rank.
KernelTable kernel_table(std::span<const Profile> ranks, const NameTest& skipped = {});

/// Puts one row in the place of the kernels that have less than `min_share` of the time, if there
/// are several. The first `kept` kernels stay in any case.
void fold_kernels(KernelTable& table, double min_share, std::size_t kept);

}  // namespace sonde::analysis
