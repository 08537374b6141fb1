#include "miniapps/common/kokkos/runtime.hpp"
#include "miniapps/common/memory.hpp"
#include "miniapps/transfer/backend.hpp"

namespace transfer {
namespace {

using DeviceSpace = Kokkos::DefaultExecutionSpace::memory_space;
using miniapp::kokkos::PinnedSpace;
using Range = Kokkos::RangePolicy<Kokkos::IndexType<std::size_t>>;

template <class Space>
auto view_of(const Array& array) {
  return Kokkos::View<float*, Space, Kokkos::MemoryUnmanaged>(array.data.get(), array.size);
}

/// Calls `use` with a View in the array's own memory space.
template <class Use>
void with_view(const Array& array, Use use) {
  if (array.memory == Memory::pageable) use(view_of<Kokkos::HostSpace>(array));
  if (array.memory == Memory::pinned) use(view_of<PinnedSpace>(array));
  if (array.memory == Memory::device) use(view_of<DeviceSpace>(array));
}

template <class Space>
Array allocate_in(Memory memory, const std::string& label, std::size_t size) {
  const auto view = std::make_shared<Kokkos::View<float*, Space>>(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, label), size);
  return {memory, {view, view->data()}, size};
}

class KokkosBackend final : public Backend {
 public:
  explicit KokkosBackend(const miniapp::Device& device)
      : gpu_bytes_(device.gpu_bytes), runtime_(device) {}

  [[nodiscard]] std::string name_of(Call call) const override {
    return std::array{"deep_copy", "deep_copy on a space", ""}.at(static_cast<std::size_t>(call));
  }

  Array allocate(Memory memory, std::size_t size) override {
    return memory == Memory::pinned ? allocate_in<PinnedSpace>(memory, "pinned", size)
                                    : allocate_in<DeviceSpace>(memory, "device", size);
  }

  void copy(const Array& to, const Array& from, Call call, int /*stream*/) override {
    with_view(to, [&](auto target) {
      with_view(from, [&](const auto& source) {
        if (call == Call::blocking) {
          Kokkos::deep_copy(target, source);
        } else {
          Kokkos::deep_copy(space_, target, source);
        }
      });
    });
  }

  void wait() override { space_.fence(); }

  void fill_with_pattern(const Array& array) override {
    const auto data = view_of<DeviceSpace>(array);
    Kokkos::parallel_for(
        "transfer::fill", Range(0, array.size),
        KOKKOS_LAMBDA(std::size_t n) { data(n) = pattern(n); });
    wait();
  }

  void fill_with_poison(const Array& array) override {
    Kokkos::deep_copy(view_of<DeviceSpace>(array), poison);
  }

  std::uint64_t count_wrong(const Array& array) override {
    const auto data = view_of<DeviceSpace>(array);
    std::uint64_t total = 0;
    Kokkos::parallel_reduce(
        "transfer::compare", Range(0, array.size),
        KOKKOS_LAMBDA(std::size_t n, std::uint64_t & wrong) {
          wrong += data(n) == pattern(n) ? 0 : 1;
        },
        total);
    return total;
  }

  void fill_with_bits(const Array& array, Bits bits) override {
    std::uint32_t* words = array.words();
    Kokkos::parallel_for(
        "transfer::fill_bits", Range(0, array.size),
        KOKKOS_LAMBDA(std::size_t n) { words[n] = bits.at(n); });
    wait();
  }

  std::uint64_t count_wrong_bits(const Array& array, Bits bits) override {
    const std::uint32_t* words = array.words();
    std::uint64_t total = 0;
    Kokkos::parallel_reduce(
        "transfer::compare_bits", Range(0, array.size),
        KOKKOS_LAMBDA(std::size_t n, std::uint64_t & wrong) {
          wrong += words[n] == bits.at(n) ? 0 : 1;
        },
        total);
    return total;
  }

  /// Kokkos does not tell, so for a GPU it is all of its memory.
  std::uint64_t free_bytes() override {
    return gpu_bytes_ > 0 ? gpu_bytes_ : miniapp::available_host_bytes();
  }

 private:
  std::uint64_t gpu_bytes_;
  miniapp::kokkos::Runtime runtime_;
  Kokkos::DefaultExecutionSpace space_;
};

}  // namespace

std::unique_ptr<Backend> make_kokkos_backend(const miniapp::Device& device) {
  return std::make_unique<KokkosBackend>(device);
}

}  // namespace transfer
