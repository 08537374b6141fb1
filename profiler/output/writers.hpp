// The writers that recipes end in. Each is a pure function from a profile to the bytes of a report.
#pragma once

#include <string>

#include "model/profile.hpp"

namespace sonde::output {

/// What a report shows beyond its basic columns.
struct Layout {
  bool calls = false;
  bool visit_stats = false;
  bool gpu_time = false;
  bool gpu_busy = false;
  bool copies = false;
  bool kernels = false;
  bool inclusive_time = false;
  bool metadata = false;
  bool order_by_time = false;
  std::size_t max_column_width = 48;
};

using Writer = std::string (*)(const model::Profile&, const Layout&);

std::string runtime_report(const model::Profile& profile, const Layout& layout);
std::string cuda_activity_report(const model::Profile& profile, const Layout& layout);

/// json-split, for Hatchet.
std::string region_profile(const model::Profile& profile, const Layout& layout);
std::string cuda_activity_profile(const model::Profile& profile, const Layout& layout);

/// Sonde's own lossless format, whatever the layout.
std::string sonde_profile(const model::Profile& profile, const Layout& layout);

}  // namespace sonde::output
