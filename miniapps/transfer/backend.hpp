// What transfer asks of a backend.
#pragma once

#include <memory>
#include <string>

#include "miniapps/common/device.hpp"
#include "miniapps/common/scramble.hpp"

namespace transfer {

/// The float at a place in the data. It is a whole number below 2^23, so adding to it is exact.
HOST_DEVICE float pattern(std::uint64_t place) {
  return static_cast<float>(static_cast<int>(miniapp::scramble(0, place) >> 41U));
}

/// What a destination holds before its data arrives.
constexpr float poison = -1;

/// Words that use all their 32 bits, unlike the floats of the pattern.
struct Bits {
  std::uint64_t seed;
  std::uint32_t flipped;

  [[nodiscard]] HOST_DEVICE std::uint32_t at(std::uint64_t place) const {
    return static_cast<std::uint32_t>(miniapp::scramble(seed, place)) ^ flipped;
  }
};

enum class Memory { pageable, pinned, device };

enum class Call {
  blocking,
  asynchronous,
  ring  ///< pageable memory, copied by threads through a ring of pinned buffers
};

/// Floats somewhere. Copies share the memory, and the last one frees it.
struct Array {
  Memory memory = Memory::pageable;
  std::shared_ptr<float> data;
  std::size_t size = 0;

  [[nodiscard]] Array part(std::size_t first, std::size_t count) const {
    return {memory, {data, data.get() + first}, count};
  }
  [[nodiscard]] std::uint32_t* words() const {
    return reinterpret_cast<std::uint32_t*>(data.get());
  }
  [[nodiscard]] std::size_t bytes() const { return size * sizeof(float); }
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// The name that the programming model has for it; empty if it has no such call.
  [[nodiscard]] virtual std::string name_of(Call call) const = 0;

  /// Pinned or device memory.
  virtual Array allocate(Memory memory, std::size_t size) = 0;

  /// Takes what that kind of call needs, ahead of the timing.
  virtual void prepare(Call /*call*/) {}

  /// Asynchronous copies on different streams, 0 and 1, may run at the same time.
  virtual void copy(const Array& to, const Array& from, Call call, int stream) = 0;

  /// Returns once all copies have arrived.
  virtual void wait() = 0;

  // For device memory. They return once they are done.
  virtual void fill_with_pattern(const Array& array) = 0;
  virtual void fill_with_poison(const Array& array) = 0;
  virtual std::uint64_t count_wrong(const Array& array) = 0;
  virtual void fill_with_bits(const Array& array, Bits bits) = 0;
  virtual std::uint64_t count_wrong_bits(const Array& array, Bits bits) = 0;
  virtual std::uint64_t free_bytes() = 0;

  /// With a backend for each of several GPUs, this comes before the other calls of one.
  virtual void make_current() {}

  /// Lets copies go straight to another GPU's memory. Returns false if they cannot.
  virtual bool reach(int /*gpu*/) { return false; }
};

/// These create the context, or start Kokkos.
std::unique_ptr<Backend> make_cuda_backend(const miniapp::Device& device, std::size_t ring_bytes);
std::unique_ptr<Backend> make_kokkos_backend(const miniapp::Device& device);

}  // namespace transfer
