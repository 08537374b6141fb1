// What the Fortran type BufferedRegionProfile calls.
#include <caliper/RegionProfile.h>

#include "compat/notices.hpp"

namespace {

using sonde::compat::guarded;

struct Buffered {
  cali::RegionProfile profile;
  cali::RegionProfile::region_profile_t fetched;
};

/// In the order of their numbers in caliper_mod.f90.
enum class Action : int { destroy, start, stop, clear, fetch_exclusive, fetch_inclusive };

}  // namespace

extern "C" {

SONDE_API void* cali_detail_buffered_new() {
  Buffered* made = nullptr;
  guarded([&] { made = new Buffered; });
  return made;
}

SONDE_API void cali_detail_buffered_do(void* handle, int number) {
  auto* const self = static_cast<Buffered*>(handle);
  if (self == nullptr) return;
  guarded([&] {
    switch (static_cast<Action>(number)) {
      case Action::destroy:
        return delete self;
      case Action::start:
        return self->profile.start();
      case Action::stop:
        return self->profile.stop();
      case Action::clear:
        self->fetched = {};
        return self->profile.clear();
      case Action::fetch_exclusive:
        return void(self->fetched = self->profile.exclusive_region_times());
      case Action::fetch_inclusive:
        return void(self->fetched = self->profile.inclusive_region_times());
    }
  });
}

/// Of all regions, or of the whole measurement.
SONDE_API double cali_detail_buffered_total(const void* handle, bool is_of_regions) {
  if (handle == nullptr) return 0;
  const auto& [regions, in_regions, whole] = static_cast<const Buffered*>(handle)->fetched;
  return is_of_regions ? in_regions : whole;
}

SONDE_API double cali_detail_buffered_time(const void* handle, const char* region) {
  if (handle == nullptr) return 0;
  for (const auto& [name, seconds] : std::get<0>(static_cast<const Buffered*>(handle)->fetched)) {
    if (name == region) return seconds;
  }
  return 0;
}
}
