// Views of where calls were made. A measured profile has every caller, with its line, above each
// call.
#pragma once

#include "analysis/filter.hpp"

namespace sonde::analysis {

enum class Callers : std::uint8_t {
  none,   ///< one row for all the sites of a call
  sites,  ///< a row for each site, with the user's function and line as its location
  paths,  ///< the same, below a row for each function on the way
  above,  ///< for files that have only names: the site is the name of a caller above the call
};

bool has_callers(const CallTree& tree);

/// The user's function is the innermost that is of no library, and that `skipped` does not accept.
Profile with_callers(Profile profile, Callers shown, const NameTest& skipped = {});

/// The user's frame among these callers or sampled functions, which end at `innermost`. If all are
/// of libraries, it is the innermost.
PathId users_frame(const CallTree& tree, PathId innermost, const NameTest& skipped = {});

/// Without the suffix of a part or a copy that a compiler has made, as in `solve(int) [clone
/// .cold]`.
std::string_view without_clones(std::string_view name);

/// A function's name without its arguments, and without what a compiler has added.
std::string short_function_name(std::string_view name);

/// Of a caller, a sampled function, or a call that has its site.
model::Place place_of(const model::Frame& frame);

/// Each sample keeps only its innermost function.
Profile without_sampled_callers(Profile profile);

/// Which of the user's modules lack debug information, and what to do; empty if none that matters
/// does.
std::string missing_lines(const Profile& profile);

}  // namespace sonde::analysis
