#include "miniapps/common/errors.hpp"

#include <cstdio>
#include <new>

namespace miniapp {

int guarded_main(const char* app, ExitStatus (*body)(int, char**), int argc, char** argv) {
  const auto fail = [&](const char* message, ExitStatus status) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s\n", app, message);
    return status;
  };
  try {
    const ExitStatus status = body(argc, argv);
    const bool is_printed = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
    return is_printed || status != done ? status : fail("cannot write to stdout", missing_resource);
  } catch (const BadInput& error) {
    return fail(error.what(), bad_input);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", missing_resource);
  } catch (const std::runtime_error& error) {
    return fail(error.what(), missing_resource);
  }
}

}  // namespace miniapp
