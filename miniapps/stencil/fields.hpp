// A rank's arrays, wherever the backend keeps them. Each programming model has one implementation,
// which both stencil miniapps use; their backends add the kernels.
#pragma once

#include <functional>
#include <numeric>
#include <span>

#include "miniapps/common/memory.hpp"
#include "miniapps/stencil/halo_plan.hpp"

namespace stencil {

/// The number of an array. The first two are the time levels; a miniapp may have more.
using Array = int;
constexpr Array current = 0;
constexpr Array other = 1;  ///< the previous level, which a step turns into the next

/// The most steps in one CUDA graph. After so many, the arrays have their places again.
constexpr std::uint64_t steps_in_graph = 32;

struct FieldPlan {
  miniapp::Device device;
  std::size_t element_bytes = 0;
  Layout layout;
  std::vector<std::size_t> sizes;  ///< of each array, in elements
  std::size_t buffer_size = 0;     ///< as in HaloPlan

  /// The unused elements ahead of an array, which put k = 0 of every row on a 128-byte boundary.
  [[nodiscard]] std::size_t lead(Array array) const;

  [[nodiscard]] miniapp::MemoryNeed memory() const;
};

/// A plan with the two time levels.
FieldPlan plan_fields(const miniapp::Device& device, std::size_t element_bytes, const Index3& sides,
                      Footprint footprint, std::size_t buffer_size);

/// Buffers that MPI can use.
struct Mailbox {
  void* outgoing;
  void* incoming;
};

/// Arrays start as zeros. On a device, calls may return before their work is done, unless they say
/// otherwise; later calls and kernels still see all of it.
class Fields {
 public:
  explicit Fields(FieldPlan plan) : plan_(std::move(plan)), slots_(plan_.sizes.size()) {
    std::iota(slots_.begin(), slots_.end(), 0);
  }
  Fields(const Fields&) = delete;
  Fields& operator=(const Fields&) = delete;
  virtual ~Fields() = default;

  [[nodiscard]] const FieldPlan& plan() const { return plan_; }
  [[nodiscard]] const Layout& layout() const { return plan_.layout; }
  /// Of two arrays of one size.
  void swap(Array first, Array second) { std::swap(slots_[first], slots_[second]); }
  void swap_levels() { swap(current, other); }

  /// Replaces an array by what `fill` writes into host memory that holds zeros.
  virtual void write(Array array, const std::function<void(void*)>& fill) = 0;

  /// Shows `use` an array in host memory.
  virtual void read(Array array, const std::function<void(const void*)>& use) = 0;

  /// Returns once the device is idle.
  virtual void wait() = 0;

  /// Copies boxes of the current level into the outgoing buffer, or out of the incoming one.
  virtual void pack(std::span<const Parcel> parcels) = 0;
  virtual void unpack(std::span<const Parcel> parcels) = 0;

  /// Returns once all that was packed or unpacked is done.
  virtual Mailbox open_mailbox() = 0;

  /// If so, open_mailbox() does not wait for kernels that were queued after pack().
  [[nodiscard]] virtual bool packs_on_its_own_stream() const { return false; }

  /// Runs the kernels that `passes` launches as one CUDA graph. The passes take `steps` steps, and
  /// must not wait for the device.
  virtual void as_graph(std::uint64_t /*steps*/, const std::function<void()>& passes) { passes(); }
  /// The next passes will launch other kernels than those before them.
  virtual void drop_graphs() {}

 protected:
  /// Which allocation holds an array now.
  [[nodiscard]] std::size_t slot(Array array) const { return slots_[array]; }
  [[nodiscard]] const std::vector<std::size_t>& slots() const { return slots_; }

 private:
  FieldPlan plan_;
  std::vector<std::size_t> slots_;
};

/// Fills memory with zeros on all threads, each of which thereby gets its part's pages.
void clear(void* memory, std::size_t bytes);

}  // namespace stencil
