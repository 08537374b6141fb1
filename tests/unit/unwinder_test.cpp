#include "symbols/unwinder.hpp"

#include <alloca.h>
#include <execinfo.h>
#include <gmock/gmock.h>

#include <csignal>
#include <cstdlib>
#include <memory>
#include <random>

namespace {

using namespace sonde::symbols;
using Step = Unwinder::Step;

std::unique_ptr<Unwinder> unwinder;
int walks = 0;

void start(bool asks_the_loader) {
  unwinder = std::make_unique<Unwinder>();
  const std::vector<Module> modules = loaded_modules();
  unwinder->set_modules(std::vector<Extent>(modules.begin(), modules.end()));
  if (asks_the_loader) unwinder->ask_the_loader();
}

[[gnu::noinline]] void compare_with_libgcc() {
  ucontext_t context{};
  ::getcontext(&context);
  std::vector<std::uintptr_t> ours;
  Registers frame = Registers::of(context);
  SafeMemory stack;
  Step last = Step::failed;
  while ((last = unwinder->step(frame, stack)) == Step::to_caller) ours.push_back(frame.address);
  EXPECT_EQ(last, Step::at_outermost);

  std::array<void*, 200> theirs{};
  const auto count = static_cast<std::size_t>(::backtrace(theirs.data(), theirs.size()));
  ASSERT_GT(ours.size(), 5U);
  ASSERT_GT(count, ours.size());
  ASSERT_LE(count, ours.size() + 2);  // this function, and any that a sanitizer adds
  for (std::size_t index = 0; index < ours.size(); ++index) {
    const auto after_call = reinterpret_cast<std::uintptr_t>(theirs[count - ours.size() + index]);
    EXPECT_LE(after_call - ours[index], 1U) << index;
  }
  ++walks;
}

/// A frame whose size is not known, on a stack that is realigned, with arguments on the stack.
[[gnu::noinline]] void through_an_awkward_frame(std::size_t bytes, void (*next)()) {
  alignas(64) std::array<char, 64> aligned{};
  void* varying = alloca(bytes);
  next();
  asm volatile("" : : "r"(aligned.data()), "r"(varying) : "memory");
}

void through_the_c_library() {
  std::array<int, 2> two{};
  std::qsort(two.data(), two.size(), sizeof(int), [](const void*, const void*) {
    through_an_awkward_frame(9000 + walks, compare_with_libgcc);
    return 0;
  });
}

TEST(Unwinder, FindsTheCallersThatLibgccDoes) {
  walks = 0;
  for (const bool asks_the_loader : {true, false}) {
    start(asks_the_loader);
    for (int round = 0; round < 2; ++round) through_an_awkward_frame(walks, through_the_c_library);
  }
  EXPECT_GE(walks, 4);  // a sanitizer's qsort compares once more
}

#if defined(__x86_64__)
TEST(Unwinder, LeavesASignalHandler) {
  walks = 0;
  start(true);
  const auto before = std::signal(SIGUSR1, [](int) { through_the_c_library(); });
  std::raise(SIGUSR1);
  std::signal(SIGUSR1, before);
  EXPECT_GE(walks, 1);
}
#endif

TEST(Unwinder, EndsOnAnyStackOfGarbage) {
  start(true);
  const Module own = *module_at(reinterpret_cast<void*>(&start));
  std::mt19937_64 random(1);
  std::vector<std::uintptr_t> words(4096);
  const auto garbage = [&]() -> std::uintptr_t {
    const std::array<std::uintptr_t, 4> kinds{
        random(), random() % 8192, own.begin + random() % (own.end - own.begin),
        reinterpret_cast<std::uintptr_t>(&words[random() % words.size()])};
    return kinds[random() % kinds.size()];
  };
  std::ranges::generate(words, garbage);
  int steps = 0;
  for (int walk = 0; walk < 20'000; ++walk) {
    Registers frame{garbage(), garbage(), garbage()};
    for (SafeMemory stack; unwinder->step(frame, stack) == Step::to_caller;) ++steps;
  }
  EXPECT_GT(steps, 100);
}

TEST(Unwinder, SurvivesDamagedTables) {
  const Module own = *module_at(reinterpret_cast<void*>(&start));
  const auto address = reinterpret_cast<std::uintptr_t>(&start);
  EXPECT_EQ(frame_rule_at(address, own.frame_index).base, FrameRule::Base::stack_pointer);
  EXPECT_EQ(frame_rule_at(address, 0x1000).base, FrameRule::Base::unknown);

  // An index with one function, a common entry, and a frame entry whose instructions are random.
  std::vector<std::uint32_t> words{0x3B031B01, 0,     1,     0, 9 * 4, 12,  0,       0x78010001,
                                   16,         0x100, 5 * 4, 0, 0,     ~0U, ~0U >> 1};
  words.resize(words.size() + 64);
  const auto index = reinterpret_cast<std::uintptr_t>(words.data());
  std::mt19937 random(1);
  int rules = 0;
  for (int round = 0; round < 20'000; ++round) {
    for (std::size_t word = 15; word < words.size(); ++word) words[word] = random() & 0x9F1F4F0FU;
    rules += frame_rule_at(index + 2, index).base != FrameRule::Base::unknown ? 1 : 0;
  }
  EXPECT_GT(rules, 0);
}

}  // namespace
