// A few lines of a source file whose name comes from a profile, and so may name anything.
#pragma once

#include <cstdint>
#include <ctime>
#include <map>
#include <set>
#include <string>

namespace sonde::support {

struct SourceExcerpt {
  /// By number, from 1, without their ends. A long line is cut, and ends in an ellipsis.
  std::map<std::uint32_t, std::string> lines;
  std::time_t modified = 0;
  std::string problem;  ///< why some lines are missing, unless the file merely ends before them
};

/// Reads only a regular file, and only its first megabytes. Lines end as they do for a compiler: in
/// LF, CR LF or CR.
SourceExcerpt read_source_lines(const std::string& path, const std::set<std::uint32_t>& wanted);

}  // namespace sonde::support
