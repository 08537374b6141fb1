// As much of an OpenMP runtime as sources_stress needs. ThreadSanitizer cannot see how the real one
// orders its threads. Like that one, it lets workers spin when a region is over.
#include <atomic>
#include <mutex>
#include <thread>

namespace {

using Body = void(void*);

constexpr int team_size = 3;

thread_local int thread_number = 0;
thread_local int level = 0;
std::atomic<int> arrivals{0};
std::atomic<int> regions{0};
Body* region_body = nullptr;
void* region_data = nullptr;
std::mutex critical;

void await_team() {
  const int last = (arrivals++ / team_size + 1) * team_size;
  while (arrivals < last) std::this_thread::yield();
}

void take_part() {
  level = 1;
  region_body(region_data);
  await_team();
  level = 0;
}

void work(int number) {
  thread_number = number;
  for (int done = 0;; ++done) {
    while (regions == done) std::this_thread::yield();
    take_part();
  }
}

}  // namespace

extern "C" {

int omp_get_thread_num() { return thread_number; }
int omp_get_num_threads() { return level > 0 ? team_size : 1; }
int omp_get_active_level() { return level; }

void GOMP_parallel(Body* body, void* data, unsigned /*threads*/, unsigned /*flags*/) {
  for (int number = 1; regions == 0 && number < team_size; ++number)
    std::thread(work, number).detach();
  region_body = body;
  region_data = data;
  ++regions;
  take_part();
}

void GOMP_barrier() { await_team(); }

void GOMP_critical_start() { critical.lock(); }
void GOMP_critical_end() { critical.unlock(); }

void omp_set_lock(std::mutex* lock) { lock->lock(); }
int omp_test_lock(std::mutex* lock) { return lock->try_lock() ? 1 : 0; }
void omp_unset_lock(std::mutex* lock) { lock->unlock(); }

void GOMP_task(Body* body, void* data, void* /*copy*/, long /*size*/, long /*alignment*/,
               bool /*is_deferred*/, unsigned /*flags*/, void** /*dependences*/, int /*priority*/,
               void* /*event*/) {
  body(data);
}
}
