// Listing the loaded modules without the host's allocator.
#pragma once

#include <pthread.h>
#include <sys/mman.h>

#include <chrono>
#include <memory_resource>
#include <mutex>
#include <new>

#include "sources/stacks/python_interpreter.hpp"
#include "symbols/modules.hpp"

namespace sonde::stacks {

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

/// The loaded modules at one moment. Make it with no lock of the sampler's held: it takes the
/// loader's, and a thread that holds the loader's lock may call dlclose, and so come for the
/// sampler's.
class ModuleList {
 public:
  /// Empty if the loader has done nothing since `known_generation`.
  explicit ModuleList(std::uint64_t known_generation) : generation(symbols::loader_generation()) {
    if (generation == known_generation) return;
    symbols::for_each_module([&](const dl_phdr_info& module) {
      extents.push_back(symbols::extent_of(module));
      paths.emplace_back(module.dlpi_name);
      python.look_at(module);
    });
  }

  /// For a thread that the program does not know of, and so cannot keep away from fork(): a child
  /// must not inherit the loader's lock.
  static ModuleList between_forks(std::uint64_t known_generation) {
    const std::scoped_lock lock(looking_);
    return ModuleList(known_generation);
  }

  /// Call this once, before between_forks().
  static void watch_for_forks() {
    // A look takes microseconds, unless it waits for a thread that in turn waits for this fork.
    const auto before = [] {
      const auto deadline = std::chrono::system_clock::now() + std::chrono::seconds(1);
      is_held_for_fork_ = looking_.try_lock_until(deadline);
    };
    const auto after = [] {
      if (is_held_for_fork_) looking_.unlock();
    };
    ::pthread_atfork(before, after, after);
  }

 private:
  /// Held by the sampler's thread for a look, or by a thread that forks.
  static inline std::timed_mutex looking_;
  [[gnu::tls_model("initial-exec")]] static inline thread_local bool is_held_for_fork_ = false;

  MappedMemory pages_;
  std::pmr::monotonic_buffer_resource memory_{64 << 10, &pages_};

 public:
  std::uint64_t generation;
  std::pmr::vector<symbols::Extent> extents{&memory_};
  std::pmr::vector<std::pmr::string> paths{&memory_};  ///< empty for the executable
  python::Search python;
};

}  // namespace sonde::stacks
