// Programs of any size and shape, for the tests of limits and of properties, and for the benchmark
// of how the profiler scales. The argument is the size, or the seed.
#include <latch>
#include <random>
#include <thread>

#include "tests/programs/managed.hpp"

namespace {

std::size_t number() { return std::stoul(arguments.at(0)); }

void after() { SONDE_SCOPE("after"); }

/// So many siblings, each with a region inside it.
void paths() {
  SONDE_SCOPE("main");
  after();
  for (std::size_t index = 0, count = number() / 2; index < count; ++index) {
    const std::string name = "region " + std::to_string(index);
    SONDE_BEGIN(name.c_str());
    after();
    SONDE_END(name.c_str());
  }
  after();
}

void depth() {
  const std::size_t levels = number();
  for (std::size_t level = 0; level < levels; ++level) SONDE_BEGIN("r");
  for (std::size_t level = 0; level < levels; ++level) SONDE_END("r");
  after();
}

/// Two names of that length, which differ at the end.
void name() {
  SONDE_SCOPE("main");
  for (const char last : {'a', 'b'}) {
    const std::string text = std::string(number() - 1, 'n') + last;
    SONDE_BEGIN(text.c_str());
    after();
    SONDE_END(text.c_str());
  }
  after();
}

/// All alive at once, and each on the same 1,000 paths.
void threads() {
  SONDE_SCOPE("main");
  std::latch all(static_cast<std::ptrdiff_t>(number()));
  std::vector<std::jthread> team(number());
  for (std::jthread& thread : team) {
    thread = std::jthread([&] {
      for (int index = 0; index < 1000; ++index) SONDE_SCOPE("region " + std::to_string(index));
      all.arrive_and_wait();
    });
  }
}

/// So many starts and stops, each one level deeper and around a new region, beside a thread that
/// has as many paths and idles in one. All levels close before the last span.
void restarts() {
  sonde::ConfigManager manager = manager_from_argument(1);
  SONDE_SCOPE("main");
  std::latch is_idle(2);
  std::latch is_done(1);
  const std::jthread worker([&] {
    for (std::size_t index = 0; index < number(); ++index) SONDE_SCOPE(std::to_string(index));
    SONDE_SCOPE("idle");
    is_idle.count_down();
    is_done.wait();
  });
  is_idle.arrive_and_wait();
  for (std::size_t level = 0; level < number(); ++level) {
    SONDE_BEGIN("r");
    manager.start();
    after();
    manager.stop();
    SONDE_SCOPE("unmeasured");
  }
  for (std::size_t level = 0; level < number(); ++level) SONDE_END("r");
  manager.start();
  after();
  manager.stop();
  is_done.count_down();
  manager.flush();
}

/// So many ends of regions that are not open, and marks of no loop, at a growing depth. Then one
/// end closes all levels, whose own ends follow, each after another wrong end.
void typos() {
  SONDE_BEGIN("main");
  for (std::size_t index = 0; index < number(); ++index) {
    SONDE_BEGIN("r");
    SONDE_END(("typo " + std::to_string(index)).c_str());
    SONDE_ITERATION();
  }
  SONDE_END("main");
  for (std::size_t index = 0; index < number(); ++index) {
    SONDE_END("typo");
    SONDE_END("r");
  }
  after();
}

/// Prints the path of every visit. Threads are joined before the region that started them ends.
void wander(const std::string& above, unsigned seed, int steps) {
  std::mt19937 random(seed);
  std::vector<std::pair<std::string, std::string>> open;  // names and paths
  const auto close = [&] {
    SONDE_END(open.back().first.c_str());
    open.pop_back();
  };
  for (; steps > 0; --steps) {
    const std::string here = open.empty() ? above : open.back().second;
    const auto choice = random() % 100;
    if (choice < 48) {
      const std::string name(1 + random() % 3 * 4, static_cast<char>('a' + random() % 2));
      SONDE_BEGIN(name.c_str());
      std::puts(open.emplace_back(name, (here + '/').append(name)).second.c_str());
    } else if (choice > 48 && !open.empty()) {
      close();
    } else if (choice == 48) {
      std::vector<std::jthread> team(1 + random() % 3);
      for (std::jthread& thread : team) {
        thread = std::jthread([=, parent = sonde_current_path(), next = random()] {
          sonde_set_thread_parent(parent);
          wander(here, static_cast<unsigned>(next), steps / 20);
        });
      }
    }
  }
  while (!open.empty()) close();
}

void random_nesting() { wander("", static_cast<unsigned>(number()), 1000); }

}  // namespace

int main(int argc, char** argv) {
  return play({{"paths", paths},
               {"depth", depth},
               {"name", name},
               {"threads", threads},
               {"restarts", restarts},
               {"typos", typos},
               {"random_nesting", random_nesting}},
              argc, argv);
}
