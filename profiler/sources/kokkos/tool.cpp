// A Kokkos tool: kernels, regions, fences, deep copies and allocations become rows. A kernel's row
// is open while it is launched, so the CUDA source charges its GPU time there with no fence.
// The hooks run on the program's threads, and share no state but the sections.
#include <fmt/core.h>

#include <cstring>
#include <mutex>

#include "core/launch_labels.hpp"
#include "core/recorder.hpp"

#define HOOK extern "C" [[gnu::visibility("default")]] void

namespace {

using namespace sonde;
using model::MetricId;
namespace feature = model::feature;

constexpr core::RowType kokkos_row{model::FrameKind::region, "kokkos"};

using Device = std::uint32_t;
using RowId = std::uint64_t;  ///< the address of the row, or 0

struct Space {
  std::array<char, 64> name;
};

core::Node* open_row(std::string_view name) {
  return core::recorder().wants(feature::kokkos) ? core::recorder().enter(kokkos_row, name)
                                                 : nullptr;
}

void begin(const char* label, RowId* id) {
  *id = reinterpret_cast<std::uintptr_t>(open_row(label));
}

void end(RowId id) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  if (id != 0) core::recorder().leave(reinterpret_cast<core::Node*>(id));
}

void omit(auto features, const char* what) { core::recorder().omit(features, what, 1); }

/// The GPU's source names the kernel by its label, whether or not the kernel has a row.
void begin_kernel(const char* label, RowId* id) {
  if (core::recorder().wants(feature::gpu) && !core::launch_labels().set(label))
    omit(feature::gpu, "Kokkos kernels that are not named by their label, for want of room");
  begin(label, id);
}

void end_kernel(RowId id) {
  end(id);
  core::launch_labels().set("");
}

std::string place_of(const Space& space, const char* label) {
  const std::string_view name(space.name.data(), ::strnlen(space.name.data(), space.name.size()));
  return fmt::format("{} ({})", label, name);
}

/// With no memory for the details, the row is named by the verb alone.
core::Node* open_row(const char* verb, auto details) try {
  if (!core::recorder().wants(feature::kokkos)) return nullptr;
  return open_row(fmt::format("{} {}", verb, details()));
} catch (const std::bad_alloc&) {
  return open_row(verb);
}

/// Kokkos tells of an allocation when it is over, so its row has a count and bytes but no time.
void note_memory(const char* verb, MetricId amount, const Space& space, const char* label,
                 std::uint64_t bytes) {
  if (core::Node* row = open_row(verb, [&] { return place_of(space, label); })) {
    core::recorder().count(row, amount, bytes);
    core::recorder().leave(row);
  }
}

// Profiling sections need not nest, and any thread may start or stop one.
struct Section {
  std::string name;
  std::vector<core::Interval> open_visits;
};

std::mutex mutex;  ///< guards last_id and sections() among all threads
std::uint32_t last_id = 0;

auto& sections() {
  // A section may be a static object of the program's.
  static auto& all = *new std::map<std::uint32_t, Section>;
  return all;
}

/// Runs `work` under the lock. Without memory a visit is lost, and the program runs on.
void locked(auto work) try {
  const std::scoped_lock lock(mutex);
  work();
} catch (const std::bad_alloc&) {
  omit(feature::kokkos, "Calls of Kokkos sections lost, for want of memory");
}

}  // namespace

HOOK kokkosp_init_library(int /*sequence*/, std::uint64_t /*version*/, std::uint32_t /*devices*/,
                          void* /*info*/) {
  core::recorder().announce(feature::kokkos);
}

/// The settings begin with whether the tool needs a fence before every call.
HOOK kokkosp_request_tool_settings(std::uint32_t /*count*/, bool* requires_fencing) {
  *requires_fencing = false;
}

HOOK kokkosp_begin_parallel_for(const char* label, Device, RowId* id) { begin_kernel(label, id); }
HOOK kokkosp_begin_parallel_reduce(const char* label, Device, RowId* id) {
  begin_kernel(label, id);
}
HOOK kokkosp_begin_parallel_scan(const char* label, Device, RowId* id) { begin_kernel(label, id); }
HOOK kokkosp_begin_fence(const char* label, Device, RowId* id) { begin(label, id); }
HOOK kokkosp_end_parallel_for(RowId id) { end_kernel(id); }
HOOK kokkosp_end_parallel_reduce(RowId id) { end_kernel(id); }
HOOK kokkosp_end_parallel_scan(RowId id) { end_kernel(id); }
HOOK kokkosp_end_fence(RowId id) { end(id); }

HOOK kokkosp_push_profile_region(const char* name) { open_row(name); }
HOOK kokkosp_pop_profile_region() { core::recorder().leave_innermost(kokkos_row); }

HOOK kokkosp_begin_deep_copy(Space to, const char* to_label, const void* /*to_data*/, Space from,
                             const char* from_label, const void* /*from_data*/,
                             std::uint64_t bytes) {
  const auto ends = [&] { return place_of(from, from_label) + " -> " + place_of(to, to_label); };
  if (core::Node* row = open_row("deep_copy", ends)) core::recorder().count(row, "copied", bytes);
}
HOOK kokkosp_end_deep_copy() { core::recorder().leave_innermost(kokkos_row); }

HOOK kokkosp_allocate_data(Space space, const char* label, const void* /*data*/,
                           std::uint64_t bytes) {
  note_memory("allocate", "allocated", space, label, bytes);
}
HOOK kokkosp_deallocate_data(Space space, const char* label, const void* /*data*/,
                             std::uint64_t bytes) {
  note_memory("free", "freed", space, label, bytes);
}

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
    if (core::recorder().wants(feature::events))
      omit(feature::events, "Visits of Kokkos sections, which a timeline leaves out");
  });
}

HOOK kokkosp_stop_profile_section(std::uint32_t id) {
  locked([&] {
    const auto found = sections().find(id);
    if (found == sections().end() || found->second.open_visits.empty())
      return omit(feature::kokkos, "Stops of Kokkos sections that were not running");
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
