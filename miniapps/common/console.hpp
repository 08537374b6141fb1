// Text for the person at the terminal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "miniapps/common/timing.hpp"

namespace miniapp {

/// 17000000 as "17,000,000", in any locale.
std::string with_commas(std::uint64_t number);

constexpr int usual_label_width = 12;

/// Prints "Label:       value".
void print_field(std::string_view label, std::string_view value, int width = usual_label_width);

/// Prints the line Runtime, and after several runs the line Runs.
void print_runtime(const Timing& timing, int width = usual_label_width);

/// One line on stderr that shows how far a long phase is, and is wiped when the phase ends. Nothing
/// is shown unless stderr is a terminal.
class Progress {
 public:
  explicit Progress(std::string_view phase);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void update(std::uint64_t finished, std::uint64_t total) const;

 private:
  std::string phase_;
  bool is_shown_;
};

}  // namespace miniapp
