// Any bytes, compressed or not, are a BadFile, or a trace of which a page can be made.
#include <sys/mman.h>
#include <unistd.h>

#include "input/limits.hpp"
#include "input/saved.hpp"
#include "output/html.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const int fd = ::memfd_create("trace", 0);
  if (::ftruncate(fd, 0) != 0 || ::pwrite(fd, data, size, 0) != static_cast<ssize_t>(size))
    std::abort();
  try {
    sonde::output::html_page({}, sonde::input::load_timeline("/proc/self/fd/" + std::to_string(fd)),
                             {});
  } catch (const sonde::input::BadFile&) {
    return 0;
  }
  return 0;
}
