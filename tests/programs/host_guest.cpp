// What host programs do to a profiler that lives inside them.
#include <omp.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <latch>
#include <thread>

#include "tests/programs/managed.hpp"

namespace {

using namespace std::chrono_literals;
using std::this_thread::sleep_for;

void visit(const std::string& name, int times = 1) {
  for (int i = 0; i < times; ++i) SONDE_SCOPE(name);
}

void nested() {
  SONDE_FUNCTION();
  sonde::set_metadata("size", 12);
  sonde::set_metadata("dt", 0.25);
  SONDE_METADATA("case", "demo");
  visit("setup");
  SONDE_LOOP_SCOPE("steps");
  for (int step = 0; step < 5; ++step) {
    SONDE_ITERATION();
    visit("halo", 2);
    SONDE_SCOPE("solve");
    sleep_for(step == 0 ? 30ms : 1ms);
  }
  std::puts("result 42");
}

void reused_buffer() {
  std::string name;
  for (std::size_t length = 1; length <= 20; ++length) {
    name.assign(length, 'a');
    for (char& letter : name) {
      visit(name);
      letter = 'b';
      visit(name);
      letter = 'a';
    }
  }
}

void crossed_ends() {
  SONDE_SCOPE("main");
  SONDE_BEGIN("A");
  SONDE_BEGIN("B");
  SONDE_END("A");
  SONDE_END("B");
  visit("after");
}

void missing_ends() {
  SONDE_BEGIN("A");
  SONDE_BEGIN("B");
  SONDE_END("A");
  SONDE_BEGIN("B");
  SONDE_BEGIN("C");
  SONDE_END("B");
  visit("after");
}

void exit_on_signal() {
  std::signal(SIGALRM, [](int) { std::exit(5); });
  sonde::set_metadata("i", 0);
  ::ualarm(5000, 0);
  for (int i = 0;; i ^= 1) sonde::set_metadata("i", i);
}

void cancelled() {
  sonde::ConfigManager manager = manager_from_argument();
  manager.start();
  std::thread([&] {
    ::pthread_cancel(::pthread_self());
    SONDE_END("a warning is a write");
    manager.flush();
  }).join();
}

void static_manager() {
  static sonde::ConfigManager manager = manager_from_argument();
  manager.start();
  SONDE_BEGIN("outer");
  std::exit(3);
}

void stray_ends() {
  SONDE_END("never");
  SONDE_SCOPE("main");
  SONDE_END("typo");
  visit("after");
}

void early_exit() {
  sonde::ConfigManager manager = manager_from_argument();
  manager.start();
  SONDE_SCOPE("outer");
  try {
    SONDE_SCOPE("thrower");
    throw std::runtime_error("caught");
  } catch (const std::runtime_error& error) {
    std::puts(error.what());
  }
  SONDE_BEGIN("inner");
  std::exit(3);
}

void sleeping_threads() {
  SONDE_SCOPE("outer");
  std::latch all_inside(4);
  std::latch all_done(4);
  for (int index = 0; index < 4; ++index) {
    std::thread([&, index] {
      {
        SONDE_SCOPE("inner");
        all_inside.arrive_and_wait();
        sleep_for(100ms);
      }
      all_done.count_down();
      if (index > 0) ::pause();  // only one thread ends before the report
    }).detach();
  }
  all_done.wait();
}

void threads_in_turn() {
  SONDE_SCOPE("outer");
  for (int index = 0; index < 20; ++index) {
    std::thread([] {
      SONDE_BEGIN("never closed");
      sleep_for(2ms);
    }).join();
  }
}

void openmp_team() {
  SONDE_SCOPE("outer");
#pragma omp parallel num_threads(3)
  {
    // The main thread is inside a region of its own while the others open theirs.
    if (omp_get_thread_num() == 0) SONDE_BEGIN("leading");
#pragma omp barrier
    if (omp_get_thread_num() != 0) visit("work");
#pragma omp barrier
    if (omp_get_thread_num() == 0) SONDE_END("leading");
    visit("outer");
  }
}

void thread_parents() {
  SONDE_SCOPE("outer");
  const sonde_path outer = sonde_current_path();
  SONDE_SCOPE("work");
  std::thread([] { visit("work"); }).join();
  std::thread([=] {
    sonde_set_thread_parent(outer);
    visit("adopted");
  }).join();
}

void flush_under_load() {
  sonde::ConfigManager manager = manager_from_argument();
  manager.start();
  std::atomic<int> running = 3;
  std::vector<std::jthread> threads;
  for (int index = running; index > 0; --index) {
    threads.emplace_back([&] {
      for (int i = 0; i < 200'000; ++i) visit("r" + std::to_string(i % 50));
      --running;
    });
  }
  sonde::ConfigManager other;
  other.add("runtime-report(output=/dev/null)");
  while (running > 0) {
    other.start();
    other.flush();
    other.stop();
  }
}

void forking() {
  SONDE_SCOPE("main");
  std::atomic<bool> stop = false;
  const std::jthread busy([&] {
    for (int i = 0; !stop; ++i) {
      visit("w" + std::to_string(i % 1000));
      sonde::set_metadata("i", i);
    }
  });
  for (int child = 0; child < 30; ++child) {
    if (::fork() == 0) {
      visit("child");
      sonde::set_metadata("child", child);
      std::exit(0);
    }
    ::wait(nullptr);
  }
  stop = true;
}

void named_regions() {
  for (const std::string& name : arguments) {
    visit(name);
    sonde::set_metadata(name, name);
  }
}

void start_and_stop() {
  SONDE_BEGIN("before configuration");
  sonde::ConfigManager first = manager_from_argument(0);
  sonde::ConfigManager second = manager_from_argument(1);
  SONDE_BEGIN("main");
  first.start();
  visit("both spans", 2);
  first.stop();
  second.start();
  visit("between", 3);
  sleep_for(200ms);
  first.start();
  visit("both spans", 5);
  SONDE_END("main");
  SONDE_END("before configuration");
}

void flush_twice() {
  sonde::ConfigManager manager = manager_from_argument();
  if (::chdir("/") != 0) std::exit(1);
  manager.start();
  visit("first");
  manager.flush();
  visit("second");
  manager.flush();
}

void until_eof() {
  std::puts("started");
  std::fflush(stdout);
  while (std::getchar() != EOF) continue;
}

/// Holds that many MB for a while, and gives them back.
void hold(const char* region, std::size_t megabytes) {
  SONDE_SCOPE(region);
  const std::size_t bytes = megabytes * 1'000'000;
  void* memory =
      ::mmap(nullptr, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  sleep_for(200ms);
  ::munmap(memory, bytes);
  sleep_for(1ms);
}

void memory_peaks() {
  SONDE_SCOPE("main");
  hold("large", 200);
  hold("small", 50);
  visit("none");
}

void slowing_loop() {
  for (int call = 0; call < 2; ++call) {
    SONDE_LOOP_SCOPE("steps");
    for (int step = 0; step < 20; ++step) {
      SONDE_ITERATION();
      if (call == 1) sleep_for(5ms);
    }
  }
}

void many_events() {
  SONDE_SCOPE("main");
  const auto work = [] {
    SONDE_LOOP_SCOPE("steps");
    for (int step = 0; step < 50'000; ++step) {
      SONDE_ITERATION();
      visit("r");
    }
  };
  std::jthread other(work);
  work();
}

void closing_descriptors() {
  visit("r", 10'000);
  std::vector<int> all;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd"))
    all.push_back(std::stoi(entry.path().filename()));
  const int own = ::fileno(std::fopen("own", "a+"));
  for (const int fd : all) {
    if (fd > STDERR_FILENO && ::dup2(own, fd) < 0) ::close(fd);  // or it is above the limit
  }
  visit("r", 10'000);
}

void deep() {
  for (int depth = 0; depth < 10'000; ++depth) SONDE_BEGIN("r");
  for (int depth = 0; depth < 10'000; ++depth) SONDE_END("r");
}

}  // namespace

int main(int argc, char** argv) {
  return play({{"nested", nested},
               {"reused_buffer", reused_buffer},
               {"crossed_ends", crossed_ends},
               {"stray_ends", stray_ends},
               {"missing_ends", missing_ends},
               {"exit_on_signal", exit_on_signal},
               {"cancelled", cancelled},
               {"static_manager", static_manager},
               {"early_exit", early_exit},
               {"sleeping_threads", sleeping_threads},
               {"threads_in_turn", threads_in_turn},
               {"openmp_team", openmp_team},
               {"thread_parents", thread_parents},
               {"flush_under_load", flush_under_load},
               {"forking", forking},
               {"named_regions", named_regions},
               {"start_and_stop", start_and_stop},
               {"flush_twice", flush_twice},
               {"until_eof", until_eof},
               {"memory_peaks", memory_peaks},
               {"slowing_loop", slowing_loop},
               {"many_events", many_events},
               {"closing_descriptors", closing_descriptors},
               {"deep", deep}},
              argc, argv);
}
