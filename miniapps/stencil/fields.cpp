#include "miniapps/stencil/fields.hpp"

#include <cstring>

namespace stencil {
namespace {

constexpr std::size_t gpu_line = 128;
constexpr std::size_t cpu_line = 64;

}  // namespace

FieldPlan plan_fields(const miniapp::Device& device, std::size_t element_bytes, const Index3& sides,
                      Footprint footprint, std::size_t buffer_size) {
  const int halo = footprint.depth;
  const bool is_on_host = device.gpu < 0;
  const auto line = static_cast<int>((is_on_host ? cpu_line : gpu_line) / element_bytes);
  Layout layout{sides, halo, round_up(sides[2] + 2 * halo, line), sides[1] + 2 * halo};
  if (footprint.is_flat) {
    layout.rows = 1;
    layout.row += line;  // kernels read whole vectors, and no row of the halo follows the last one
  }
  if (is_on_host) {
    // With strides of many times a power of two, a stencil's points crowd into a few cache sets.
    if (layout.row % (8 * line) == 0) layout.row += line;
    layout.rows |= 1;
  }
  layout.plane = std::int64_t{layout.row} * layout.rows;
  return {device, element_bytes, layout, {layout.size(), layout.size()}, buffer_size};
}

std::size_t FieldPlan::lead(Array array) const {
  // On the host, the same point of different arrays should fall into different cache sets too.
  const std::size_t lines = device.gpu < 0 ? 1 + 5 * array : 1;
  return lines * gpu_line / element_bytes - layout.halo;
}

miniapp::MemoryNeed FieldPlan::memory() const {
  const std::uint64_t buffers = 2 * buffer_size * element_bytes;
  std::uint64_t arrays = 0;
  for (const std::size_t size : sizes) arrays += size * element_bytes;
  if (device.gpu < 0) return {arrays + buffers, 0};
  const std::uint64_t staging = std::ranges::max(sizes) * element_bytes;
  return {staging + buffers, arrays + buffers};
}

void clear(void* memory, std::size_t bytes) {
  constexpr std::size_t piece = std::size_t{1} << 21U;
#pragma omp parallel for if (bytes > piece)
  for (std::size_t from = 0; from < bytes; from += piece) {
    std::memset(static_cast<std::byte*>(memory) + from, 0, std::min(piece, bytes - from));
  }
}

}  // namespace stencil
