#include <gtest/gtest.h>
#include <unistd.h>

#include <string_view>

#include "symbols/modules.hpp"

// No library has it. The test for that reads a slot in the read-only part of this program.
extern "C" [[gnu::weak]] pid_t sonde_test_absent();

namespace {

pid_t stand_in() { return -7; }

void* substitute(const char* name) {
  const bool is_wanted =
      name == std::string_view("getppid") || name == std::string_view("sonde_test_absent");
  return is_wanted ? reinterpret_cast<void*>(&stand_in) : nullptr;
}

void redirect_and_exit() {
  sonde::symbols::redirect_imports(substitute);
  ::_exit(::getppid() == -7 && sonde_test_absent() == -7 && ::getpid() > 0 ? 0 : 1);
}

TEST(Imports, OnlyThoseAskedForAreRedirected) {
  ASSERT_EQ(&sonde_test_absent, nullptr);
  EXPECT_EXIT(redirect_and_exit(), testing::ExitedWithCode(0), "");
}

}  // namespace
