#include "miniapps/common/command_line.hpp"

#include <fmt/format.h>
#include <sonde/sonde.h>

#include <CLI/CLI.hpp>
#include <charconv>

#include "miniapps/common/errors.hpp"
#include "support/text.hpp"

namespace miniapp {
namespace {

std::string label(std::string names) {
  std::ranges::replace(names, ',', '/');
  return names;
}

}  // namespace

CommandLine::CommandLine(const std::string& app, const std::string& description,
                         const std::string& examples)
    : app_(std::make_unique<CLI::App>(description, app)) {
  app_->set_help_flag("--help", "Show this help");  // -h is taken in some miniapps
  app_->set_version_flag("--version", fmt::format("{} (Sonde) {}", app, sonde_version()));
  app_->option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app_->footer("Examples:\n" + examples +
               "\nExit status: 0 done, 1 verification failed, 2 bad input, 3 missing resource.");
}

CommandLine::~CommandLine() = default;

void CommandLine::add_count(const std::string& names, std::optional<std::uint64_t>& value,
                            std::uint64_t least, std::uint64_t most, const std::string& help) {
  const auto store = [=, &value](const std::string& text) {
    std::uint64_t number = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    if (error != std::errc{} || stop != end || number < least || number > most) {
      throw BadInput(fmt::format("{}: expected a whole number from {} to {}, not '{}'",
                                 label(names), least, most, text));
    }
    value = number;
  };
  app_->add_option_function<std::string>(names, store, help)->type_name("N");
}

void CommandLine::add_choice(const std::string& names, std::vector<std::string> words,
                             std::size_t preset, const std::string& help,
                             std::function<void(std::size_t)> store) {
  const std::string shown = fmt::to_string(fmt::join(words, "|"));
  const std::string full_help = fmt::format("{} (default {})", help, words.at(preset));
  const auto choose = [=, words = std::move(words),
                       store = std::move(store)](const std::string& text) {
    using sonde::support::lower_case;
    const auto found = std::ranges::find(words, lower_case(text), lower_case);
    if (found == words.end()) {
      throw BadInput(fmt::format("{}: expected {}, not '{}'", label(names), shown, text));
    }
    store(static_cast<std::size_t>(found - words.begin()));
  };
  app_->add_option_function<std::string>(names, choose, full_help)->type_name(shown);
}

void CommandLine::refuse(const std::string& name, const std::string& why) {
  const auto fail = [=](const std::string&) { throw BadInput(name + ": " + why); };
  app_->add_option_function<std::string>(name, fail)->group("");
}

void CommandLine::add_common_options() {
  app_->option_defaults()->group("Options of every miniapp");
  app_->add_option("-P,--profile", common_.profile, "Profile this run; '-P help' lists the reports")
      ->type_name("CONFIG")
      ->join(',');
  app_->add_option("--backend", common_.backend, "Default: cuda if a GPU answers, else openmp")
      ->type_name("NAME");
  add_count("-t,--threads", common_.threads, 1, 4096, "Host threads (default: all cores)");
  add_count("--device", common_.device, 0, 1023, "GPU (default: by node-local rank)");
  add_count("--repeat", common_.repeat, 1, 1'000'000, "Time N runs after a warm-up");
  app_->add_flag("--verify", common_.verify, "Check this run against the plain CPU reference");
  app_->add_option("--json", common_.json, "Write the result as JSON; '-' is stdout")
      ->type_name("FILE");
  app_->add_flag("--list", common_.list, "List the backends and variants of this build");
}

std::optional<CommonOptions> CommandLine::parse(int argc, char** argv) {
  add_common_options();
  try {
    app_->parse(argc, argv);
  } catch (const CLI::Success& answered) {
    app_->exit(answered);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw BadInput(fmt::format("{} (see --help)", error.what()));
  }
  return common_;
}

}  // namespace miniapp
