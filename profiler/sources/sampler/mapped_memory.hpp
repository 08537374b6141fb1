#pragma once

#include <sys/mman.h>

#include <memory_resource>
#include <new>

namespace sonde::sampler {

/// Memory straight from the kernel. The sampler's thread runs at any moment, so it must not call
/// the host's allocator, which may not be made for threads, or may be left locked by a fork.
class MappedMemory final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
    void* start =
        ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    return start;
  }
  void do_deallocate(void* start, std::size_t bytes, std::size_t /*alignment*/) override {
    ::munmap(start, bytes);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

}  // namespace sonde::sampler
