#include "miniapps/common/errors.hpp"

#include <csignal>
#include <cstdio>
#include <new>

#include "miniapps/common/hdf5/file.hpp"
#include "miniapps/common/mpi/needed.hpp"
#include "miniapps/common/world.hpp"
#include "support/text.hpp"

namespace miniapp {
namespace {

/// Another rank has an error, and reports it.
struct FailedElsewhere : std::exception {};

}  // namespace

void together(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    world::max(1.0);
    throw;
  }
  if (world::max(0.0) > 0) throw FailedElsewhere();
}

int guarded_main(const char* app, ExitStatus (*body)(int, char**), int argc, char** argv) {
  const auto fail = [&](const std::string& message, ExitStatus status) {
    std::fflush(stdout);
    return world::leave(status, app + (": " + sonde::support::without_controls(message)));
  };
  std::signal(SIGXFSZ, SIG_IGN);  // a write past `ulimit -f` then fails, and is reported
  try {
    if (hdf5::is_parallel()) hdf5::prepare_library();
    if (world::may_need_mpi({argv, argv + argc})) world::join();
    const ExitStatus status = body(argc, argv);
    const bool is_printed = std::fflush(stdout) == 0 && std::ferror(stdout) == 0;
    if (!is_printed && status == done) return fail("cannot write to stdout", missing_resource);
    return world::leave(status, "");
  } catch (const FailedElsewhere&) {
    return world::leave(missing_resource, "");
  } catch (const BadInput& error) {
    return fail(error.what(), bad_input);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", missing_resource);
  } catch (const std::runtime_error& error) {
    return fail(error.what(), missing_resource);
  }
}

}  // namespace miniapp
