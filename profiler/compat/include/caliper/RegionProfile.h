/* Times of regions that the program reads by itself. Empty in C. */
#include <sonde/sonde.h>

#if defined(__cplusplus) && !defined(SONDE_CALI_REGIONPROFILE_H)
#define SONDE_CALI_REGIONPROFILE_H

#include <map>
#include <memory>
#include <string>
#include <tuple>

namespace cali {

/// Copies share one measurement.
class RegionProfile {
 public:
  /// In seconds: for each name of a region, for all regions, and for the whole measurement.
  using region_profile_t = std::tuple<std::map<std::string, double>, double, double>;

  void start() { sonde_detail_times_run(times_.get(), 1); }
  void stop() { sonde_detail_times_run(times_.get(), 0); }
  void clear() { sonde_detail_times_clear(times_.get()); }

  region_profile_t exclusive_region_times() const { return read(add<false>); }
  region_profile_t inclusive_region_times() const { return read(add<true>); }

 private:
  template <bool is_inclusive>
  static void add(void* context, const char* name, double exclusive, double inclusive) {
    region_profile_t& times = *static_cast<region_profile_t*>(context);
    if (name) {
      std::get<0>(times)[name] += is_inclusive ? inclusive : exclusive;
    } else {
      std::get<1>(times) = inclusive - exclusive;
      std::get<2>(times) = inclusive;
    }
  }

  region_profile_t read(sonde_detail_time_visitor* visit) const {
    region_profile_t times;
    sonde_detail_times_read(times_.get(), visit, &times);
    return times;
  }

  std::shared_ptr<sonde_detail_times> times_{sonde_detail_times_create(),
                                             sonde_detail_times_destroy};
};

}  // namespace cali

#endif
