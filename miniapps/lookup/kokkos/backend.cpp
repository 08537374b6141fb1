#include "miniapps/lookup/kokkos/backend.hpp"

namespace lookup {

const void* KokkosBackend::place(std::span<const std::byte> bytes) {
  if (miniapp::kokkos::is_on_host) return bytes.data();
  const auto& copy =
      data_.emplace_back(Kokkos::view_alloc(Kokkos::WithoutInitializing, "data"), bytes.size());
  Kokkos::deep_copy(copy, miniapp::kokkos::HostSpan<const char>(
                              reinterpret_cast<const char*>(bytes.data()), bytes.size()));
  return copy.data();
}

void KokkosBackend::watch(Watch watch) {
  slots_ = Kokkos::View<Observation*>("observations", watch.capacity);
  seen_ = Kokkos::View<unsigned long long>("observations seen");
  probe_ = {watch, slots_.data(), seen_.data()};
}

std::vector<Observation> KokkosBackend::observations() {
  unsigned long long seen = 0;
  Kokkos::deep_copy(seen, seen_);
  std::vector<Observation> kept(slots_.size());
  Kokkos::deep_copy(miniapp::kokkos::HostSpan<Observation>(kept.data(), kept.size()), slots_);
  kept.resize(std::min<std::size_t>(seen, kept.size()));
  return kept;
}

}  // namespace lookup
