// The OpenMP source and the sampler at once, for ThreadSanitizer: teams come and go, threads start
// and end and unload libraries, and another thread starts, stops and flushes a second manager.
#include <dlfcn.h>

#include <mutex>
#include <sonde/sonde.hpp>
#include <thread>

#include "tests/programs/burn.hpp"

using Body = void(void*);
extern "C" void GOMP_parallel(Body*, void*, unsigned, unsigned);
extern "C" void GOMP_barrier();
extern "C" void GOMP_task(Body*, void*, void*, long, long, bool, unsigned, void**, int, void*);
extern "C" void GOMP_critical_start();
extern "C" void GOMP_critical_end();
extern "C" void omp_set_lock(std::mutex*);
extern "C" void omp_unset_lock(std::mutex*);

namespace {

std::mutex lock;

void region(void* /*data*/) {
  GOMP_task([](void*) { SONDE_SCOPE("in a task"); }, nullptr, nullptr, 0, 1, true, 0, nullptr, 0,
            nullptr);
  GOMP_barrier();
  GOMP_critical_start();
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  GOMP_critical_end();
  GOMP_barrier();
  omp_set_lock(&lock);
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  omp_unset_lock(&lock);
}

void come_and_go(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    sonde::ConfigManager manager;
    manager.add("sample-report(output=/dev/null),callpath,sample.frequency=2000,sample.clock=wall");
    manager.start();
    std::jthread([] {
      SONDE_SCOPE("short");
      burn(0.005);
      ::dlclose(::dlopen("libz.so.1", RTLD_NOW));
    }).join();
    manager.flush();
  }
}

}  // namespace

int main() {
  const std::jthread other(come_and_go);
  for (int round = 0; round < 100; ++round) {
    SONDE_SCOPE("step");
    GOMP_parallel(region, nullptr, 0, 0);
    burn(0.005);
  }
}
