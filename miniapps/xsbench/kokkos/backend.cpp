#include "miniapps/xsbench/backend.hpp"

#include "miniapps/lookup/kokkos/plain.hpp"
#include "miniapps/xsbench/kokkos/tile_kernel.hpp"

namespace xsbench {
namespace {

template <int PerThread, int Resident>
class KokkosTuned final : public KokkosSorted {
 public:
  KokkosTuned(const Plan& plan, const Dataset& data) : KokkosSorted(plan), data_(upload(data)) {}

 private:
  void look_up(const SampleStore& store) override {
    using Kernel = LookUpTiles<PerThread>;
    Kokkos::parallel_for("xsbench::look_up_tiles",
                         miniapp::kokkos::teams<tile_threads, Resident, typename Kernel::Stage>(
                             Kernel::Tile::count_in(store)),
                         Kernel{store, data_});
  }

  DataView data_;
};

/// The more lookups share an interval, the more a thread takes.
template <bool IsOnHost = miniapp::kokkos::is_on_host>
std::unique_ptr<Backend> make_tuned(const Plan& plan, const Dataset& data) {
  if constexpr (IsOnHost) {
    return std::make_unique<KokkosTuned<32, 1>>(plan, data);
  } else {
    if (fuel_lookups_per_interval(plan, data.problem) < 40)
      return std::make_unique<KokkosTuned<2, 20>>(plan, data);
    return std::make_unique<KokkosTuned<6, 16>>(plan, data);
  }
}

}  // namespace

std::unique_ptr<Backend> make_kokkos_backend(const Plan& plan, const Dataset& data) {
  if (plan.strategy != tuned_variant) return make_for_grid<KokkosPlain>(plan, data);
  return make_tuned(plan, data);
}

}  // namespace xsbench
