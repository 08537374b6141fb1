// The Kokkos tool's profiling sections.
#include <mutex>

#include "core/recorder.hpp"

#define HOOK extern "C" [[gnu::visibility("default")]] void

namespace {

using namespace sonde;
using model::RowKind;

/// Sections need not nest, and any thread may start or stop one.
class Sections {
 public:
  static Sections& all() {
    static auto* const one = new Sections;  // a section may be a static object of the program's
    return *one;
  }

  std::uint32_t create(const char* name) {
    const std::scoped_lock lock(mutex_);
    sections_[++last_id_] = {name != nullptr ? name : "", {}};
    return last_id_;
  }

  void start(std::uint32_t id) {
    const std::scoped_lock lock(mutex_);
    const auto found = sections_.find(id);
    if (found == sections_.end()) return;
    core::Interval& visit = found->second.visits.emplace_back();
    if (!core::recorder().wants(model::need::kokkos)) return;
    visit =
        core::recorder().begin_interval(RowKind::kokkos, "(Kokkos sections)", found->second.name);
    if (core::recorder().wants(model::need::events)) {
      core::recorder().omit(model::need::events | model::need::kokkos,
                            "Visits of Kokkos sections, which a timeline leaves out", 1);
    }
  }

  void stop(std::uint32_t id) {
    const std::scoped_lock lock(mutex_);
    const auto found = sections_.find(id);
    if (found == sections_.end() || found->second.visits.empty())
      return core::recorder().omit(model::need::kokkos,
                                   "Stops of Kokkos sections that were not running", 1);
    core::recorder().end_interval(found->second.visits.back());
    found->second.visits.pop_back();
  }

  void destroy(std::uint32_t id) {
    const std::scoped_lock lock(mutex_);
    if (const auto section = sections_.extract(id)) {
      for (const core::Interval& visit : section.mapped().visits)
        core::recorder().end_interval(visit);
    }
  }

 private:
  struct Section {
    std::string name;
    std::vector<core::Interval> visits;  ///< that are under way
  };

  std::mutex mutex_;
  std::map<std::uint32_t, Section> sections_;
  std::uint32_t last_id_ = 0;
};

/// Without memory a visit is lost, and the program runs on.
template <class Call>
void with_sections(Call call) try {
  call(Sections::all());
} catch (const std::bad_alloc&) {
  core::recorder().omit(model::need::kokkos, "Calls of Kokkos sections lost, for want of memory",
                        1);
}

}  // namespace

HOOK kokkosp_create_profile_section(const char* name, std::uint32_t* id) {
  *id = 0;
  with_sections([&](Sections& sections) { *id = sections.create(name); });
}
HOOK kokkosp_start_profile_section(std::uint32_t id) {
  with_sections([&](Sections& sections) { sections.start(id); });
}
HOOK kokkosp_stop_profile_section(std::uint32_t id) {
  with_sections([&](Sections& sections) { sections.stop(id); });
}
HOOK kokkosp_destroy_profile_section(std::uint32_t id) {
  with_sections([&](Sections& sections) { sections.destroy(id); });
}
