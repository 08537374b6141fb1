#include "miniapps/lookup/kokkos/plain.hpp"
#include "miniapps/lookup/kokkos/sorted.hpp"
#include "miniapps/rsbench/backend.hpp"
#include "miniapps/rsbench/tuned.hpp"

namespace rsbench {
namespace {

/// The threads of a team take neighbours in energy, so they nearly always load the same pole.
template <bool HasDoppler>
struct LookUpTiles {
  static constexpr int per_thread = miniapp::kokkos::is_on_host ? 32 : 3;
  using Tile = KokkosTile<per_thread>;

  SampleStore store;
  SortedView data;

  KOKKOS_FUNCTION void operator()(const Team& team) const {
    const Tile tile(team, store);
    if (tile.is_empty()) return;
    Neighbours<per_thread, HasDoppler> lookups(tile.energies());
    lookups.add_material(data, tile.material());
    tile.finish(rules, [&](int n) { return lookups.xs(n); });
  }
};

template <bool HasDoppler>
class KokkosTuned final : public KokkosSorted {
 public:
  KokkosTuned(const Plan& plan, const Dataset& data)
      : KokkosSorted(plan), poles_(data), data_(upload(poles_)) {}

 private:
  void look_up(const SampleStore& store) override {
    using Kernel = LookUpTiles<HasDoppler>;
    Kokkos::parallel_for("rsbench::look_up_tiles",
                         miniapp::kokkos::teams<tile_threads, 16>(Kernel::Tile::count_in(store)),
                         Kernel{store, data_});
  }

  SortedPoles poles_;
  SortedView data_;
};

}  // namespace

std::unique_ptr<Backend> make_kokkos_backend(const Plan& plan, const Dataset& data) {
  if (plan.strategy != tuned_variant) return make_plain<KokkosPlain>(plan, data);
  if (data.problem.has_doppler) return std::make_unique<KokkosTuned<true>>(plan, data);
  return std::make_unique<KokkosTuned<false>>(plan, data);
}

}  // namespace rsbench
