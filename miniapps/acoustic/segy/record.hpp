// Shot records as SEG-Y, revision 1. See docs/survey.md.
#pragma once

#include <filesystem>

#include "miniapps/acoustic/problem.hpp"
#include "support/text.hpp"

namespace acoustic::segy {

/// Whether a file's name ends in .segy or .sgy, in any letter case.
inline bool is_named(const std::filesystem::path& path) {
  const std::string ending = sonde::support::lower_case(path.extension().native());
  return ending == ".segy" || ending == ".sgy";
}

/// Throws MissingResource if this build has no segyio. `option` is the one that needs it.
void require_library(const std::string& option);

/// Throws BadInput if the headers cannot describe the problem.
void require_fit(const Problem& problem);

std::uint64_t file_bytes(const Problem& problem);

/// The file to write, and its name for messages.
struct Target {
  std::filesystem::path path;
  std::string shown_as;
};

void write_file_headers(const Target& target, const Problem& problem);

/// `receivers` is a part of receiver_numbers(), and `values` has a row of them for each sample.
template <class Real>
void write_traces(const Target& target, const Problem& problem, std::size_t shot,
                  const Box& receivers, const Real* values);

}  // namespace acoustic::segy
