#pragma once

#include <string>
#include <string_view>

namespace sonde::output {

/// Printable text in quotes. What starts like a formula gets a `'`, or a spreadsheet would run it.
std::string csv_cell(std::string_view text);

}  // namespace sonde::output
