// Fields in Views. Include this only in files that are built with sonde_kokkos_library().
#pragma once

#include <string>

#include "miniapps/common/kokkos/runtime.hpp"
#include "miniapps/common/world.hpp"
#include "miniapps/stencil/fields.hpp"
#include "miniapps/stencil/piece.hpp"

namespace stencil {

/// A field with its halo, so the rank's point (0, 0, 0) has the indices Layout::halos().
template <class Real>
using FieldView = Kokkos::View<Real***, Kokkos::LayoutRight, Kokkos::MemoryUnmanaged>;

/// Functors take (k, j, i): the first index is the one that neighbouring GPU threads differ in.
using BoxPolicy =
    Kokkos::MDRangePolicy<Kokkos::Rank<3, Kokkos::Iterate::Left, Kokkos::Iterate::Left>,
                          Kokkos::IndexType<int>>;

inline BoxPolicy points_of(const Box& box) {
  const auto [low, high] = box;
  const int along_z = miniapp::kokkos::is_on_host ? box.side(2) : 32;
  return {{low[2], low[1], low[0]}, {high[2], high[1], high[0]}, {along_z, 8, 1}};
}

/// On a GPU, an iteration of an MDRangePolicy costs a third as much as a stencil's point. So those
/// of the heavy loops do a short column of points along x each.
struct Columns {
  static constexpr int length = miniapp::kokkos::is_on_host ? 1 : 8;
  int first;
  int end;

  explicit Columns(const Box& box) : first(box.low[0]), end(box.high[0]) {}

  /// The third index is the number of a column.
  static BoxPolicy of(const Box& box) {
    return points_of(box.with(0, 0, divide_up(box.side(0), length)));
  }

  /// Calls `visit(i)` along a column.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void walk(int column, Visit visit) const {
    const int start = first + column * length;
    const int stop = length == 1 || start + length < end ? start + length : end;
    NO_UNROLL  // unrolled, it is up to 1.7 times slower on a GPU
        for (int i = start; i < stop; ++i) visit(i);
  }
};

template <class Real>
class KokkosFields final : public Fields {
 public:
  using Flat = Kokkos::View<Real*>;

  explicit KokkosFields(const FieldPlan& plan)
      : Fields(plan),
        runtime_(plan.device),
        outgoing_("outgoing halo", plan.buffer_size),
        incoming_("incoming halo", plan.buffer_size),
        is_staged_(!miniapp::kokkos::is_on_host && !miniapp::world::is_cuda_aware()),
        outgoing_on_host_("outgoing halo on host", is_staged_ ? plan.buffer_size : 0),
        incoming_on_host_("incoming halo on host", is_staged_ ? plan.buffer_size : 0) {
    for (const std::size_t size : plan.sizes) {
      const std::size_t lead = plan.lead(static_cast<Array>(arrays_.size()));
      // The last piece that a kernel loads may reach beyond the array.
      const Flat whole("array " + std::to_string(arrays_.size()), lead + size + Piece<Real>::width);
      arrays_.push_back(Kokkos::subview(whole, std::pair(lead, lead + size)));
    }
  }

  [[nodiscard]] const Flat& flat(Array array) const { return arrays_[slot(array)]; }

  [[nodiscard]] Real* data(Array array) const { return flat(array).data(); }
  /// The point (0, 0, 0) of a field.
  [[nodiscard]] Real* origin(Array array) const { return data(array) + layout().index(0, 0, 0); }

  [[nodiscard]] FieldView<Real> field(Array array) const {
    return FieldView<Real>(flat(array).data(), layout().planes(), layout().rows, layout().row);
  }

  /// A box of the rank's points, in the indices of a FieldView.
  [[nodiscard]] Box in_view(const Box& box) const {
    return box.seen_from({-layout().halo, -layout().halo_y(), -layout().halo});
  }

  void write(Array array, const std::function<void(void*)>& fill) override {
    const auto host = Kokkos::create_mirror_view(flat(array));
    Kokkos::deep_copy(host, 0);
    fill(host.data());
    Kokkos::deep_copy(flat(array), host);
  }

  void read(Array array, const std::function<void(const void*)>& use) override {
    wait();
    use(Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), flat(array)).data());
  }

  void wait() override { Kokkos::fence(); }

  void pack(std::span<const Parcel> parcels) override {
    const FieldView<Real> from = field(current);
    for (const Parcel& parcel : parcels) {
      const Box box = in_view(parcel.box);
      const Flat to = part(outgoing_, parcel);
      Kokkos::parallel_for(
          "halo::pack", points_of(box),
          KOKKOS_LAMBDA(int k, int j, int i) { to(box.position(i, j, k)) = from(i, j, k); });
      if (is_staged_) Kokkos::deep_copy(space_, part(outgoing_on_host_, parcel), to);
    }
  }

  void unpack(std::span<const Parcel> parcels) override {
    const FieldView<Real> to = field(current);
    for (const Parcel& parcel : parcels) {
      const Box box = in_view(parcel.box);
      const Flat from = part(incoming_, parcel);
      if (is_staged_) Kokkos::deep_copy(space_, from, part(incoming_on_host_, parcel));
      Kokkos::parallel_for(
          "halo::unpack", points_of(box),
          KOKKOS_LAMBDA(int k, int j, int i) { to(i, j, k) = from(box.position(i, j, k)); });
    }
  }

  Mailbox open_mailbox() override {
    wait();
    if (is_staged_) return {outgoing_on_host_.data(), incoming_on_host_.data()};
    return {outgoing_.data(), incoming_.data()};
  }

 private:
  using Pinned = Kokkos::View<Real*, miniapp::kokkos::PinnedSpace>;

  template <class Buffer>
  static Buffer part(const Buffer& buffer, const Parcel& parcel) {
    return Kokkos::subview(buffer, std::pair(parcel.offset, parcel.offset + parcel.box.points()));
  }

  miniapp::kokkos::Runtime runtime_;
  Kokkos::DefaultExecutionSpace space_;
  std::vector<Flat> arrays_;
  Flat outgoing_;
  Flat incoming_;
  bool is_staged_;  ///< through the next two, because MPI cannot reach the device's memory
  Pinned outgoing_on_host_;
  Pinned incoming_on_host_;
};

}  // namespace stencil
