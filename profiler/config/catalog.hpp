// The one table of recipes and options. Parsing, help and the reference page all come from it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "output/writers.hpp"

namespace sonde::config {

/// What a recipe is or has. An option applies to the recipes that share a trait with it.
enum Trait : unsigned {
  text = 1U << 0U,        ///< a table for people, appended to its output
  table_file = 1U << 1U,  ///< paths and figures, in any of several formats
  lossless = 1U << 2U,    ///< a file of everything that was measured
  timeline = 1U << 3U,
  region_table = 1U << 4U,  ///< a table of the figures of each region
  takes_gpu_rows = 1U << 5U,
  takes_other_rows = 1U << 6U,
  lists_kernels = 1U << 7U,
  lists_mpi_calls = 1U << 8U,
  lists_threads = 1U << 9U,
  lists_samples = 1U << 10U,
  lists_loops = 1U << 11U,
  advises = 1U << 12U,
  has_roofline = 1U << 13U,
  web_page = 1U << 14U,
  tabulates_kernels = 1U << 15U,
  has_json = 1U << 16U,  ///< a text report that can be written as JSON instead
  has_csv = 1U << 17U,
  lists_waits = 1U << 18U,
  spreads = 1U << 19U,  ///< a table file with one record for all ranks
  files_samples = 1U << 20U,
};

/// The writer of a trace depends on its format, and `nvtx` has none.
using Writer = std::variant<std::monostate, const output::TextWriter*, const output::FileWriter*>;

struct Recipe {
  std::string_view name;
  std::string_view help;
  unsigned traits;
  model::Features needs;  ///< whatever the options
  std::string_view default_output;
  Writer writer;
  model::Features welcomes = 0;  ///< what it uses if it can be had, and does not miss otherwise

  [[nodiscard]] bool has(unsigned any_of) const { return (traits & any_of) != 0; }
};

/// The values of a recipe's options.
struct Settings {
  std::string output;
  std::string directory;
  std::string format;
  std::string extension;  ///< that the output gets if it lacks it
  bool append = false;
  bool across_ranks = true;
  bool calibrates = true;       ///< a roofline measures the ceilings that it lacks
  model::Features asked = 0;    ///< by options; the rows of these sources are shown
  model::Features welcome = 0;  ///< what the recipe welcomes, as the options have changed it
  unsigned sample_frequency = 200;
  bool samples_wall_clock = false;
  std::uint64_t counted_launches = 0;  ///< 0 for one of each kernel that matters
  std::uint64_t counter_interval_ns = 50'000;
  std::uint64_t interval_ns = 0;  ///< between interim profiles; 0 for none
  output::Options options;
  analysis::RowFilter filter;
  model::Metadata metadata;
};

struct Option {
  std::string name;
  std::string_view value;  ///< as help shows it; empty for a boolean
  std::string_view help;
  unsigned traits;
  std::function<void(Settings& settings, const std::string& value)> apply;  ///< throws ConfigError
  bool repeatable = false;
  model::Features implied_by = 0;  ///< a recipe that always has these needs does what it asks
};

std::span<const Recipe> recipes();
std::span<const Option> options();

/// The format must be one that the option `output.format` accepts.
bool can_write(const Recipe& recipe, std::string_view format);

/// Sets what follows from the format. Throws ConfigError unless the recipe can write it.
void settle_format(const Recipe& recipe, Settings& settings);

std::optional<output::Encoding> encoding_named(std::string_view format);

/// A default output with this stem gets a name that no other run's has.
constexpr std::string_view unique_stem = "DATE_PID_RANDOM";

/// The names of the recipes that have any of the traits, for people.
std::string recipes_with(unsigned traits);

/// The text of `-P help`.
std::string help_text();

}  // namespace sonde::config
