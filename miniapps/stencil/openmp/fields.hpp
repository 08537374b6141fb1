// Fields in host memory.
#pragma once

#include "miniapps/common/host_array.hpp"
#include "miniapps/stencil/fields.hpp"

namespace stencil {

template <class Real>
class OpenmpFields final : public Fields {
 public:
  explicit OpenmpFields(const FieldPlan& plan)
      : Fields(plan), outgoing_(plan.buffer_size), incoming_(plan.buffer_size) {
    for (const std::size_t size : plan.sizes) {
      const auto& array =
          arrays_.emplace_back(plan.lead(static_cast<Array>(arrays_.size())) + size);
      clear(array.data(), array.size() * sizeof(Real));
    }
  }

  [[nodiscard]] Real* data(Array array) const {
    return arrays_[slot(array)].data() + plan().lead(static_cast<Array>(slot(array)));
  }

  /// The point (0, 0, 0) of a field.
  [[nodiscard]] Real* origin(Array array) const { return data(array) + layout().index(0, 0, 0); }

  void write(Array array, const std::function<void(void*)>& fill) override {
    clear(data(array), plan().sizes[array] * sizeof(Real));
    fill(data(array));
  }

  void read(Array array, const std::function<void(const void*)>& use) override { use(data(array)); }
  void wait() override {}
  Mailbox open_mailbox() override { return {outgoing_.data(), incoming_.data()}; }

  void pack(std::span<const Parcel> parcels) override {
    for_each_row(parcels, [&](const Real* row, int length, std::size_t place) {
      std::copy_n(row, length, &outgoing_[place]);
    });
  }

  void unpack(std::span<const Parcel> parcels) override {
    for_each_row(parcels, [&](Real* row, int length, std::size_t place) {
      std::copy_n(&incoming_[place], length, row);
    });
  }

 private:
  template <class Copy>
  void for_each_row(std::span<const Parcel> parcels, Copy copy) const {
    Real* field = origin(current);
#pragma omp parallel
    for (const Parcel& parcel : parcels) {
      const Box& box = parcel.box;
#pragma omp for collapse(2) nowait
      for (int i = box.low[0]; i < box.high[0]; ++i) {
        for (int j = box.low[1]; j < box.high[1]; ++j) {
          copy(field + layout().offset(i, j, box.low[2]), box.side(2),
               parcel.offset + box.position(i, j, box.low[2]));
        }
      }
    }
  }

  std::vector<miniapp::HostArray<Real>> arrays_;
  miniapp::HostArray<Real> outgoing_;
  miniapp::HostArray<Real> incoming_;
};

}  // namespace stencil
