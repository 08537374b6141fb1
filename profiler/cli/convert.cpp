// sonde convert: writes a saved profile in another format.
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/replay.hpp"
#include "cli/writing.hpp"
#include "core/guest.hpp"

namespace sonde::cli {
namespace {

std::string format_for(const ConvertOptions& options) {
  const std::string extension = options.output.extension();
  if (!options.format && extension != ".cali" && extension != ".csv") {
    throw BadInput(
        fmt::format("the name '{}' does not tell a format; add --to, as in --to json-split",
                    options.output.string()));
  }
  std::string format = options.format ? *options.format : extension.substr(1);
  if (format != "sonde-profile" && format != "spot" && !config::encoding_named(format)) {
    throw BadInput(
        fmt::format("--to: there is no format '{}'; see 'sonde convert --help'", format));
  }
  return format;
}

void warn_of_losses(const std::vector<std::string>& names) {
  if (!names.empty())
    core::warn(fmt::format("that format has no place for: {}", fmt::join(names, ", ")));
}

std::string encoded(input::Table& table, output::Encoding encoding) {
  for (const std::string& note : table.notes) core::warn(note);
  if (encoding != output::Encoding::cali) {
    input::make_titles_plain(table.metrics);
    std::vector<std::string> channels;
    channels.reserve(table.channels.size());
    for (const auto& [name, channel] : table.channels) channels.push_back("the " + name);
    warn_of_losses(channels);
  }
  return output::encode(table, encoding);
}

std::string converted(input::Saved saved, const std::string& format,
                      const model::MetricNames& metrics) {
  const bool is_spot_already = format == "spot" && saved.is_of_averages;
  const auto encoding = config::encoding_named(is_spot_already ? "cali" : format);
  if (saved.table && encoding) return encoded(*saved.table, *encoding);
  const std::vector<std::string> notes = reading_notes(saved);
  for (const std::string& note : notes) core::warn(note);
  store_notes(notes, saved);
  warn_of_losses(titles_of(saved, saved.unplaced));
  if (format == "sonde-profile") return output::sonde_profile.write(saved.profiles, {});

  const bool has_gpu = has_gpu_times(saved);
  const std::string recipe =
      format == "spot" ? (has_gpu ? "spot,cuda.gputime" : "spot")
                       : fmt::format("{},time.inclusive,output.format={}",
                                     has_gpu ? "cuda-activity-profile" : "runtime-profile", format);
  if (format == "spot" && has_samples(saved)) warn_of_losses({"the functions of the samples"});
  config::Report report =
      configure(recipe + all_options(saved) + (has_samples(saved) ? ",sampling" : "")).reports()[0];
  show_added_metrics(saved, report);
  report.settings.options.metrics.all = metrics.all;
  report.settings.options.metrics.names.insert(metrics.names.begin(), metrics.names.end());
  report.settings.metadata.clear();
  return replay(report, saved);
}

}  // namespace

int convert(const ConvertOptions& options) {
  const std::string format = format_for(options);
  protect(options.input, options.output);
  put(options.output, converted(input::load(options.input), format, options.metrics));
  return 0;
}

}  // namespace sonde::cli
