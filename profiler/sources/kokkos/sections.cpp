// The Kokkos tool's profiling sections. They need not nest, and any thread may start or stop one.
#include <mutex>

#include "core/recorder.hpp"

#define HOOK extern "C" [[gnu::visibility("default")]] void

namespace {

using namespace sonde;
namespace feature = model::feature;

struct Section {
  std::string name;
  std::vector<core::Interval> open_visits;
};
using Sections = std::map<std::uint32_t, Section>;

std::mutex mutex;  ///< guards last_id and sections() among all threads
std::uint32_t last_id = 0;

Sections& sections() {
  static auto& all = *new Sections;  // a section may be a static object of the program's
  return all;
}

/// Runs `work` under the lock. Without memory a visit is lost, and the program runs on.
void locked(auto work) try {
  const std::scoped_lock lock(mutex);
  work();
} catch (const std::bad_alloc&) {
  core::recorder().omit(feature::kokkos, "Calls of Kokkos sections lost, for want of memory", 1);
}

}  // namespace

HOOK kokkosp_create_profile_section(const char* name, std::uint32_t* id) {
  *id = 0;
  locked([&] {
    sections()[++last_id] = {name != nullptr ? name : "", {}};
    *id = last_id;
  });
}

HOOK kokkosp_start_profile_section(std::uint32_t id) {
  locked([&] {
    const auto found = sections().find(id);
    if (found == sections().end()) return;
    core::Interval& visit = found->second.open_visits.emplace_back();
    if (!core::recorder().wants(feature::kokkos)) return;
    visit = core::recorder().begin_interval({model::FrameKind::region, "kokkos"},
                                            "(Kokkos sections)", found->second.name);
    if (core::recorder().wants(feature::events)) {
      core::recorder().omit(feature::events,
                            "Visits of Kokkos sections, which a timeline leaves out", 1);
    }
  });
}

HOOK kokkosp_stop_profile_section(std::uint32_t id) {
  locked([&] {
    const auto found = sections().find(id);
    if (found == sections().end() || found->second.open_visits.empty())
      return core::recorder().omit(feature::kokkos,
                                   "Stops of Kokkos sections that were not running", 1);
    core::recorder().end_interval(found->second.open_visits.back());
    found->second.open_visits.pop_back();
  });
}

HOOK kokkosp_destroy_profile_section(std::uint32_t id) {
  locked([&] {
    if (const auto section = sections().extract(id)) {
      for (const auto& visit : section.mapped().open_visits) core::recorder().end_interval(visit);
    }
  });
}
