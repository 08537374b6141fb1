#include "miniapps/common/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "miniapps/common/world.hpp"
#include "support/text.hpp"

namespace miniapp {

std::string with_commas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3;) text.insert(end -= 3, ",");
  return text;
}

void print_field(std::string_view label, std::string_view value, int width) {
  fmt::print("{:<{}} {}\n", fmt::format("{}:", label), width,
             sonde::support::without_controls(value));
}

void print_runtime(const Timing& timing, int width) {
  print_field("Runtime", fmt::format("{:.3f} seconds", timing.median), width);
  if (timing.runs > 1) {
    print_field("Runs",
                fmt::format("{}: median {:.6f}, min {:.6f}, max {:.6f} seconds", timing.runs,
                            timing.median, timing.min, timing.max),
                width);
  }
}

Progress::Progress(std::string_view phase)
    : phase_(phase), is_shown_(world::is_first() && ::isatty(STDERR_FILENO) != 0) {
  if (!is_shown_) return;
  std::fflush(stdout);
  fmt::print(stderr, "{}...", phase_);
}

Progress::~Progress() {
  if (is_shown_) std::fputs("\r\033[K", stderr);
}

void Progress::update(std::uint64_t finished, std::uint64_t total) const {
  if (!is_shown_) return;
  fmt::print(stderr, "\r{}... {:.0f}%", phase_,
             100 * static_cast<double>(finished) / static_cast<double>(total));
}

}  // namespace miniapp
