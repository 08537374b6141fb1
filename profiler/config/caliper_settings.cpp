#include "config/caliper_settings.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <vector>

#include "config/grammar.hpp"
#include "input/file.hpp"

namespace sonde::config {
namespace {

using Values = std::map<std::string, std::string>;
using Profiles = std::map<std::string, Values>;

constexpr const char* services_key = "CALI_SERVICES_ENABLE";

/// The profiles that Caliper has without a file.
Profiles builtin_profiles() {
  const Values trace{{services_key, "event,trace,recorder"}};
  return {{"runtime-report", {{services_key, "event,report"}, {"CALI_REPORT_FILENAME", "stderr"}}},
          {"mpi-runtime-report",
           {{services_key, "event,mpi,mpireport"}, {"CALI_MPIREPORT_FILENAME", "stderr"}}},
          {"flat-function-profile", {{services_key, "event,report"}}},
          {"event-trace", trace},
          {"serial-trace", trace},
          {"thread-trace", trace},
          {"mpi-msg-trace", {{services_key, "event,mpi,trace,recorder"}}}};
}

std::vector<std::string> split(std::string_view text, const char* separators) {
  std::vector<std::string> words;
  for (std::size_t end = 0; end != text.npos; text.remove_prefix(end == text.npos ? 0 : end + 1)) {
    end = text.find_first_of(separators);
    if (std::string word = unquoted(text.substr(0, end)); !word.empty()) words.push_back(word);
  }
  return words;
}

/// Quotes around the whole of it are no part of a value, and nor is a comment after it.
std::string value_of(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  if (!text.starts_with('"') && !text.starts_with('\''))
    return unquoted(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
  std::string value;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == text[0]) return value;
    if (text[at] == '\\' && text[0] == '"' && at + 1 < text.size()) ++at;
    value += text[at];
  }
  throw input::BadFile("the quote is not closed");
}

void read_file(const std::string& path, Profiles& profiles) try {
  std::string profile = "default";
  input::File file(path);
  input::for_lines(file.rest(), [&](std::string_view line) {
    if (line.find('\0') != line.npos) throw input::BadFile("it is not text in UTF-8");
    if (line.find('\r') != line.npos) throw input::BadFile("its lines must end in a line feed");
    line.remove_prefix(line.find_first_not_of(" \t"));
    if (line.starts_with('#') || line.starts_with('[')) {
      const std::size_t open = line.find('[');
      const std::size_t close = line.find(']');
      if (open < close && close != line.npos && close > open + 1) {
        profile = line.substr(open + 1, close - open - 1);
        profiles.try_emplace(profile);
      }
      return;
    }
    if (constexpr std::string_view word = "export "; line.starts_with(word))
      line.remove_prefix(word.size());
    const std::size_t equals = line.find('=');
    if (equals == line.npos) throw input::BadFile("expected NAME=VALUE");
    profiles[profile][unquoted(line.substr(0, equals))] = value_of(line.substr(equals + 1));
  });
} catch (const input::BadFile& error) {
  throw ConfigError(fmt::format("{}: {}", path, error.what()));
} catch (const std::system_error& error) {
  throw ConfigError(error.what());
}

/// Empty if there is none.
std::string take(Values& values, const std::string& key) {
  const auto found = values.extract(key);
  return found ? found.mapped() : "";
}

/// A variable comes first, then the chosen profiles, then the lines outside any profile.
Values all_values() {
  Values variables;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    const std::size_t equals = setting.find('=');
    if (setting.starts_with("CALI_") && equals != setting.npos)
      variables.emplace(setting.substr(0, equals), setting.substr(equals + 1));
  }
  Profiles profiles = builtin_profiles();
  std::error_code missing;
  if (!variables.contains("CALI_CONFIG_FILE") &&
      std::filesystem::is_regular_file("caliper.config", missing))
    read_file("caliper.config", profiles);
  for (const std::string& path : split(take(variables, "CALI_CONFIG_FILE"), ",:"))
    read_file(path, profiles);

  constexpr const char* choice_key = "CALI_CONFIG_PROFILE";
  Values values = profiles["default"];
  const std::string chosen = (variables.contains(choice_key) ? variables : values)[choice_key];
  for (const std::string& name : split(chosen, ",:")) {
    if (!profiles.contains(name))
      throw ConfigError(fmt::format("{}: there is no profile '{}'", choice_key, name));
    for (const auto& [key, value] : profiles[name]) values[key] = value;
  }
  variables.merge(values);
  variables.erase(choice_key);
  return variables;
}

/// Takes the settings that it follows out of `values`. Services that it cannot follow stay there.
class Services {
 public:
  explicit Services(Values& values) : values_(values), names_(split(values[services_key], ",: ")) {}

  std::string recipes() {
    const bool is_sampled = take_service("sampler");
    const bool has_events = take_service("trace") && !is_sampled;
    for (const auto& [service, source] : {std::pair{"mpi", "mpi"},
                                          {"cupti", "cuda"},
                                          {"cuptitrace", "cuda"},
                                          {"ompt", "openmp"},
                                          {"kokkostime", "kokkos"}}) {
      if (take_service(service)) sources_.emplace_back(source);
    }
    const char* report = is_sampled ? "sample-report" : "runtime-report";
    if (take_service("report")) add(report, "profile", "CALI_REPORT_FILENAME", "stdout");
    if (take_service("mpireport")) add(report, "profile", "CALI_MPIREPORT_FILENAME", "stdout");
    if (take_service("recorder")) {
      const std::string directory = take(values_, "CALI_RECORDER_DIRECTORY");
      add(has_events   ? "event-trace"
          : is_sampled ? "sample-profile"
                       : "runtime-profile",
          has_events ? "trace" : "profile", "CALI_RECORDER_FILENAME", "DATE_PID_RANDOM.cali",
          ",output.format=cali" + (directory.empty() ? "" : ",outdir=" + in_quotes(directory)));
    }
    for (const char* name : {"nvtx", "nvprof"}) {
      if (take_service(name)) recipes_.emplace_back("nvtx");
    }
    if (recipes_.empty()) return "";
    for (const char* name : {"event", "aggregate", "timer", "timestamp", "pthread", "adiak_import",
                             "symbollookup", "env"})
      take_service(name);
    values_[services_key] = fmt::to_string(fmt::join(names_, ","));
    return fmt::to_string(fmt::join(recipes_, ","));
  }

 private:
  bool take_service(std::string_view name) { return std::erase(names_, name) > 0; }

  void add(const char* recipe, const char* verb, const char* output_key, const char* usual_output,
           std::string options = "") {
    for (const std::string& source : sources_) options += fmt::format(",{}.{}", verb, source);
    const std::string output = take(values_, output_key);
    recipes_.push_back(fmt::format("{}(output={}{})", recipe,
                                   output.empty() ? usual_output : in_quotes(output), options));
  }

  Values& values_;
  std::vector<std::string> names_;
  std::vector<std::string> sources_;
  std::vector<std::string> recipes_;
};

}  // namespace

CaliperSettings read_caliper_settings() {
  CaliperSettings settings;
  settings.unused = all_values();
  settings.config = take(settings.unused, "CALI_CONFIG");
  settings.from_services = Services(settings.unused).recipes();
  std::erase_if(settings.unused,
                [](const auto& one) { return is_always_followed(one.first, one.second); });
  return settings;
}

bool is_always_followed(std::string_view key, std::string_view value) {
  // Other threads always see the main thread's regions, and Sonde prints only warnings.
  return value.empty() || (key == "CALI_CALIPER_ATTRIBUTE_DEFAULT_SCOPE" && value == "process") ||
         (key == "CALI_LOG_VERBOSITY" && (value == "0" || value == "1"));
}

}  // namespace sonde::config
