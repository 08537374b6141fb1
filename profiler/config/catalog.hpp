// The one table of recipes and options. Parsing, help and the reference page all come from it.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "analysis/filter.hpp"
#include "output/writers.hpp"

namespace sonde::config {

/// What a recipe is or has. An option applies to the recipes that share a trait with it.
enum Trait : unsigned {
  text = 1U << 0U,           ///< a table for people, appended to its output
  json_split = 1U << 1U,     ///< a file for Hatchet
  lossless = 1U << 2U,       ///< a file of everything that was measured
  measures_cuda = 1U << 3U,  ///< always needs the CUDA source
  cuda_on_request = 1U << 4U,
  lists_kernels = 1U << 5U,
};

struct Recipe {
  std::string_view name;
  std::string_view help;
  unsigned traits;
  std::string_view default_output;
  output::Writer writer;

  [[nodiscard]] bool has(unsigned any_of) const { return (traits & any_of) != 0; }
};

/// The values of a recipe's options.
struct Settings {
  std::string output;
  bool append = false;
  bool cuda_api = false;
  output::Layout layout;
  analysis::RowFilter filter;
  model::Metadata metadata;
};

struct Option {
  std::string_view name;
  std::string_view value;  ///< as help shows it; empty for a boolean
  std::string_view help;
  unsigned traits;
  void (*apply)(Settings& settings, const std::string& value);  ///< throws ConfigError
  bool repeatable = false;
};

std::span<const Recipe> recipes();
std::span<const Option> options();

/// Caliper's recipes and options that Sonde lacks.
std::span<const std::string_view> unsupported_words();

/// The text of `-P help`.
std::string help_text();

}  // namespace sonde::config
