#include "sources/sampler/module_list.hpp"

#include <pthread.h>

#include <chrono>
#include <mutex>

namespace sonde::sampler {
namespace {

std::timed_mutex looking;  ///< held by the sampler's thread for a look, or by a thread that forks
thread_local bool is_held_for_fork __attribute__((tls_model("initial-exec"))) = false;

/// A look takes microseconds, unless it waits for a thread that in turn waits for this fork.
void before_fork() {
  is_held_for_fork =
      looking.try_lock_until(std::chrono::system_clock::now() + std::chrono::seconds(1));
}

void after_fork() {
  if (is_held_for_fork) looking.unlock();
}

}  // namespace

ModuleList::ModuleList(std::uint64_t known_generation) : generation(symbols::loader_generation()) {
  if (generation == known_generation) return;
  symbols::for_each_module([&](const dl_phdr_info& module) {
    extents.push_back(symbols::extent_of(module));
    paths.emplace_back(module.dlpi_name);
  });
}

ModuleList ModuleList::between_forks(std::uint64_t known_generation) {
  const std::scoped_lock lock(looking);
  return ModuleList(known_generation);
}

void watch_for_forks() { ::pthread_atfork(before_fork, after_fork, after_fork); }

}  // namespace sonde::sampler
