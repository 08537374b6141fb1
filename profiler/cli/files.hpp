// The files of a subcommand: what it says of the ones that it reads, and where its result goes.
#pragma once

#include "cli/commands.hpp"
#include "input/saved.hpp"
#include "model/names.hpp"
#include "output/gzip.hpp"
#include "support/whole_file.hpp"

namespace sonde::cli {

/// The titles of the metrics of a table file that are among `metrics`, and its channels.
inline std::vector<std::string> titles_of(const input::Saved& saved,
                                          std::span<const std::size_t> metrics) {
  std::vector<std::string> names;
  if (!saved.table) return names;
  for (const std::size_t metric : metrics) names.push_back(saved.table->metrics[metric].title);
  for (const auto& [name, channel] : saved.table->channels) names.push_back("the " + name);
  return names;
}

/// What the reader of a table file passed over or assumed, and how the profiles differ from it.
/// The last note lists the titles that the subcommand leaves out, if any, after `lead`.
inline std::vector<std::string> reading_notes(const input::Saved& saved, std::string_view lead = "",
                                              const std::vector<std::string>& left_out = {}) {
  if (!saved.results.empty() && !std::ranges::all_of(saved.results, &input::Result::is_valid))
    return {"A run failed its verification, so its time and rate are not valid."};
  if (!saved.table) return {};
  std::vector<std::string> notes = saved.table->notes;
  notes.insert(notes.end(), saved.notes.begin(), saved.notes.end());
  if (!left_out.empty()) notes.push_back(fmt::format("{}: {}.", lead, fmt::join(left_out, ", ")));
  return notes;
}

/// Puts the notes among the metadata, where files and pages find them.
inline void store_notes(const std::vector<std::string>& notes, input::Saved& saved) {
  for (const std::string& note : notes) {
    std::string& all = saved.profiles[0].metadata[model::names::notes_key];
    all += (all.empty() ? "" : " ") + note;
  }
}

/// Throws BadInput if writing `output` would replace `input`.
inline void protect(const std::filesystem::path& input, const std::filesystem::path& output) {
  std::error_code missing;
  if (equivalent(input, output, missing) && is_regular_file(input))
    refuse("'{}' is the input, and would be overwritten; name another output", output.string());
}

inline void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write to stdout");
}

/// Replaces a file, or prints for `-`.
inline void put(const std::filesystem::path& output, std::string_view content) {
  if (output == "-") return print(content);
  support::replace_file(output, output.extension() == ".gz" ? output::gzipped(content) : content);
}

}  // namespace sonde::cli
