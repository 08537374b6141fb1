// Any text is a configuration or a ConfigError.
#include "config/configuration.hpp"
#include "config/grammar.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace sonde;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  if (text.find("file") != text.npos) return -1;  // metadata(file=...) would read this machine's
  try {
    config::Configuration configuration;
    if (!config::Configuration::asks_for_help(text)) configuration.add(text);
    model::Profile profile;
    profile.tree.add(model::root_path, {.name = "main"});
    for (const config::Report& report : configuration.reports()) {
      const model::Profile view = report.view_of(profile);
      if (report.recipe->has(config::text)) static_cast<void>(report.text_of({&view, 1}));
    }
  } catch (const config::ConfigError&) {
    return 0;
  }
  return 0;
}
