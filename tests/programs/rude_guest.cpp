// Hosts that change the process around the profiler, or end it in odd ways.
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <cfenv>
#include <clocale>
#include <csetjmp>
#include <csignal>
#include <locale>
#include <thread>

#include "tests/programs/managed.hpp"

namespace {

using namespace std::chrono_literals;

void work() {
  SONDE_LOOP_SCOPE("work");
  for (int step = 0; step < 1234; ++step) SONDE_ITERATION();
  SONDE_WORK(0, 1e4, SONDE_FP64);
  sonde::set_metadata("size", 12345.5);
}

void main_thread_leaves() {
  std::thread([] {
    std::this_thread::sleep_for(400ms);
    work();
  }).detach();
  ::pthread_exit(nullptr);
}

/// The profiler must neither trap, nor round as the host does, nor leave flags behind.
void floating_point_traps() {
  sonde::ConfigManager manager;
  std::fesetround(FE_UPWARD);
  std::feclearexcept(FE_ALL_EXCEPT);
  ::feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
  manager.add("runtime-report,loop-report,roofline,advice,html-report");
  manager.start();
  manager.flush();
  std::printf("%d %d\n", std::fetestexcept(FE_ALL_EXCEPT), std::fegetround() == FE_UPWARD ? 1 : 0);
  work();
}

void commas_for_points() {
  struct Commas : std::numpunct<char> {
   protected:
    [[nodiscard]] char do_decimal_point() const override { return ','; }
    [[nodiscard]] char do_thousands_sep() const override { return '.'; }
    [[nodiscard]] std::string do_grouping() const override { return "\3"; }
  };
  std::locale::global(std::locale(std::locale(), new Commas));
  work();
}

void users_locale() {
  std::setlocale(LC_NUMERIC, "");
  std::printf("%.1f\n", 0.5);
  sonde::ConfigManager manager = manager_from_argument();
  manager.start();
  work();
}

void no_environment() {
  ::clearenv();
  work();
}

void no_standard_streams() {
  for (const int fd : {0, 1, 2}) ::close(fd);
  for (int visit = 0; visit < 10'000; ++visit) SONDE_SCOPE("enough to spill");
  SONDE_END("a warning is a write");
  work();
}

void no_descriptors_left() {
  work();
  while (::open("/dev/null", O_RDONLY) >= 0) continue;
}

void long_jump() {
  static std::jmp_buf back;
  SONDE_BEGIN("outer");
  if (setjmp(back) == 0) {
    SONDE_BEGIN("abandoned");
    std::longjmp(back, 1);
  }
  SONDE_END("outer");
  work();
}

struct Worker {
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { work(); }
};

/// Of a static, of a thread's variable, and of a key whose turn comes after the profiler's.
void in_destructors() {
  static const Worker at_exit;
  pthread_key_t key{};
  ::pthread_key_create(&key, [](void*) { work(); });
  std::thread([=] {
    thread_local const Worker at_thread_exit;
    ::pthread_setspecific(key, &at_exit);
    work();
  }).join();
}

void exit_while_threads_run() {
  for (int index = 0; index < 3; ++index) {
    std::thread([] {
      for (int count = 0;; count = (count + 1) % 5000) SONDE_SCOPE("busy " + std::to_string(count));
    }).detach();
  }
  work();
  std::thread([] { std::exit(0); }).join();
}

/// Does a step for each byte of its input. With a configuration, it flushes at the end.
void steps_on_demand() {
  sonde::ConfigManager manager;
  if (!arguments.empty()) manager.add(arguments[0]);
  manager.start();
  SONDE_SCOPE("main");
  while (std::getchar() != EOF) SONDE_SCOPE("step");
  manager.flush();
}

}  // namespace

int main(int argc, char** argv) {
  return play({{"main_thread_leaves", main_thread_leaves},
               {"floating_point_traps", floating_point_traps},
               {"commas_for_points", commas_for_points},
               {"users_locale", users_locale},
               {"no_environment", no_environment},
               {"no_standard_streams", no_standard_streams},
               {"no_descriptors_left", no_descriptors_left},
               {"long_jump", long_jump},
               {"in_destructors", in_destructors},
               {"exit_while_threads_run", exit_while_threads_run},
               {"steps_on_demand", steps_on_demand}},
              argc, argv);
}
