#include "session/calibration.hpp"

#include <unistd.h>

#include "analysis/roofline.hpp"
#include "session/ceilings.hpp"
#include "session/manager.hpp"
#include "session/pending_output.hpp"
#include "session/run.hpp"
#include "support/unseen_child.hpp"

namespace sonde::session {
namespace {

namespace fs = std::filesystem;

bool is_wanted(const config::Report& report) {
  // The program that started a helper is still at work.
  return report.recipe->has(config::has_roofline) && this_run().part != Part::helper &&
         report.settings.calibrates;
}

/// Of `cpu` and `gpu`.
std::set<std::string> devices_without_ceilings(const model::Profile& profile) {
  const model::CallTree lines = analysis::roofline_of(profile).tree;
  std::set<std::string> devices;
  for (model::PathId path = 1; path < lines.size(); ++path) {
    if (lines[path].source == "unknown") continue;
    const std::string device = lines[path].source == "CPU" ? "cpu" : "gpu";
    if (profile.metadata.contains(device + ".name") &&
        !profile.metadata.contains(model::Roof::key(device, "memory")))
      devices.insert(device);
  }
  return devices;
}

/// The cache, or if that cannot be written, the directory on this node.
fs::path writable_directory(const std::string& device_name) try {
  support::check_writable(ceilings_file(device_name));
  return cache_directory();
} catch (const std::runtime_error&) {
  return node_directory();
}

/// The program's, without what would load a profiler into the command.
std::vector<std::string> environment_for(const fs::path& directory) {
  std::vector<std::string> kept{"SONDE_CACHE_DIR=" + directory.string()};
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('='));
    const bool loads_a_source =
        std::ranges::count(model::source_table, name, &model::Source::variable) > 0;
    if (!loads_a_source && name != "LD_PRELOAD" && name != "CALI_CONFIG" &&
        !name.starts_with("SONDE_"))
      kept.emplace_back(text);
  }
  return kept;
}

/// No manager counts the time for which one exists.
struct Pause {
  Pause() {
    for (Manager& manager : managers().alive) guarded([&] { manager.pause(); });
  }
  Pause(const Pause&) = delete;
  ~Pause() {
    for (Manager& manager : managers().alive) guarded([&] { manager.resume(); });
  }
};

void measure(const std::string& device, model::Metadata& metadata) {
  // With hundreds of cores, the command itself takes about half a minute.
  constexpr std::chrono::seconds limit{300};
  const std::string name = metadata.at(device + ".name");
  const fs::path directory = writable_directory(name);
  const fs::path file = ceilings_file(name, directory);
  if (!fs::exists(file)) {
    flush_pending_stdout();
    const fs::path command = library_path("").parent_path().parent_path() / "bin" / "sonde";
    const Pause pause;
    support::run_unseen({command, "calibrate", "--only", device, "--if-missing=" + name},
                        environment_for(directory), limit);
    metadata["roof.measured"] = file.parent_path();
  }
  add_ceilings(metadata, directory);
}

}  // namespace

void measure_missing_ceilings(Delivery& delivery) {
  model::Metadata& metadata = delivery.profile.metadata;
  // A damaged file may be one that the user has edited, and is left as it is.
  if (!is_wanted(delivery.report) || metadata.contains("roof.problem")) return;
  for (const std::string& device : devices_without_ceilings(delivery.profile)) {
    try {
      measure(device, metadata);
    } catch (const std::runtime_error& error) {
      std::string_view reason = error.what();
      if (constexpr std::string_view own = "sonde: "; reason.starts_with(own))
        reason.remove_prefix(own.size());
      metadata["roof.problem"] = fmt::format("The ceilings could not be measured: {}", reason);
    }
  }
}

}  // namespace sonde::session
