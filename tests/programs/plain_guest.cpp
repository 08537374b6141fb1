// A program that knows nothing of Sonde, for `sonde run`.
#include <dlfcn.h>
#include <omp.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "tests/programs/burn.hpp"
#include "tests/programs/scenarios.hpp"

namespace {

using namespace std::chrono_literals;
using std::this_thread::sleep_for;

}  // namespace

extern "C" {
[[gnu::noinline]] void sixty() { burn(0.6); }
[[gnu::noinline]] void thirty() { burn(0.3); }
[[gnu::noinline]] void ten() { burn(0.1); }
[[gnu::noinline]] void caller() {
  thirty();
  ten();
  asm volatile("");  // no tail call
}
}

namespace {

void shares() {
  for (int round = 0; round < 2; ++round) {
    caller();
    sixty();
  }
}

void two_threads() {
  const std::jthread other(thirty);
  sixty();
}

void late_library() {
  void* library = ::dlopen(arguments.at(0).c_str(), RTLD_NOW);
  reinterpret_cast<void (*)()>(::dlsym(library, "late_hotspot"))();
  ::dlclose(library);
  std::remove(arguments.at(0).c_str());
}

void hostile_to_samplers() {
  std::atomic<int> interrupted = 0;
  const auto work = [&] {
    for (int round = 0; cpu_seconds() < 0.5; ++round) {
      try {
        throw std::runtime_error(std::string(100 + round % 9000, 'x'));
      } catch (const std::exception&) {
        if (round % 20 == 0) ::dlclose(::dlopen(arguments.at(0).c_str(), RTLD_NOW));
        if (round % 500 == 0 && ::poll(nullptr, 0, 1) != 0) ++interrupted;
      }
    }
  };
  for (const std::jthread& thread : {std::jthread(work), std::jthread(work), std::jthread(work)})
    (void)thread;
  std::printf("%d calls were interrupted\n", interrupted.load());
}

void forking() {
  const std::jthread other(thirty);
  for (int child = 0; child < 30; ++child) {
    burn(0.005);
    if (::fork() == 0) {
      ::dlopen("libm.so.6", RTLD_NOW);
      std::exit(0);
    }
    ::wait(nullptr);
  }
}

[[gnu::noinline]] void uneven_team() {
#pragma omp parallel num_threads(3)
  {
    if (omp_get_thread_num() == 2) sleep_for(200ms);
#pragma omp barrier
    if (omp_get_thread_num() == 0) sleep_for(100ms);
  }
  sleep_for(500ms);  // the workers idle, and that is no barrier
}

void tasks() {
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int task = 0; task < 8; ++task) {
#pragma omp task
    sleep_for(50ms);
  }
}

/// Every kind of entry point, with a result that shows if any went wrong.
void constructs() {
  long sum = 0;
  std::atomic<long> count = 0;
#pragma omp parallel for schedule(dynamic, 3) num_threads(3)
  for (int i = 0; i < 100; ++i) count += i;
#pragma omp parallel sections num_threads(2)
  {
#pragma omp section
    count += 1;
#pragma omp section
    count += 2;
  }
#pragma omp parallel num_threads(3) reduction(task, + : sum)
  {
    int copied = 0;
#pragma omp single copyprivate(copied)
    copied = 7;
#pragma omp task in_reduction(+ : sum) firstprivate(copied)
    sum += copied;
#pragma omp taskwait
#pragma omp for schedule(guided)
    for (int i = 0; i < 10; ++i) count += i;
#pragma omp single
#pragma omp taskloop grainsize(2)
    for (int i = 0; i < 10; ++i) count += i;
  }
  omp_set_max_active_levels(2);
  for (int round = 0; round < 50; ++round) {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
    count += 1;
  }
  std::printf("%ld %ld\n", sum, count.load());
}

}  // namespace

int main(int argc, char** argv) {
  return play({{"shares", shares},
               {"two_threads", two_threads},
               {"late_library", late_library},
               {"hostile_to_samplers", hostile_to_samplers},
               {"forking", forking},
               {"uneven_team", uneven_team},
               {"tasks", tasks},
               {"constructs", constructs}},
              argc, argv);
}
