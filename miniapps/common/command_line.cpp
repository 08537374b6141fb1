#include "miniapps/common/command_line.hpp"

#include <fmt/format.h>
#include <sonde/sonde.h>

#include <CLI/CLI.hpp>

#include "miniapps/common/device.hpp"
#include "miniapps/common/errors.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace miniapp {
namespace {

constexpr std::string_view number_starts = "+-0123456789";

template <class Number>
Number number_in(const std::string& text, Number least, Number most, const std::string& option) {
  const auto number = sonde::support::number_in<Number>(text);
  if (number && *number >= least && *number <= most) return *number;
  throw BadInput(fmt::format("{}: expected a {}number from {} to {}, not '{}'", option,
                             std::is_integral_v<Number> ? "whole " : "", least, most, text));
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
  const auto store = [=, this, &value](const std::string& text) {
    value = number_in(text, least, most, label(names));
  };
  app_->add_option_function<std::string>(names, store, help)->type_name("N");
}

template <class Number>
void CommandLine::add_numbers(const std::string& names, std::vector<Number>& values,
                              std::size_t fewest, std::pair<Number, Number> range,
                              const std::string& shown_as, const std::string& help) {
  const auto store = [=, this, &values](const std::vector<std::string>& texts) {
    if (texts.size() < fewest || texts.size() > 3) {
      throw BadInput(
          fmt::format("{}: expected {}, not '{}'", label(names), shown_as, fmt::join(texts, " ")));
    }
    values.clear();
    for (const std::string& text : texts)
      values.push_back(number_in(text, range.first, range.second, label(names)));
  };
  app_->add_option_function<std::vector<std::string>>(names, store, help)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->trigger_on_parse()  // so that the last one counts, if it is given twice
      ->option_text(shown_as);
}

template void CommandLine::add_numbers(const std::string&, std::vector<int>&, std::size_t,
                                       std::pair<int, int>, const std::string&, const std::string&);
template void CommandLine::add_numbers(const std::string&, std::vector<double>&, std::size_t,
                                       std::pair<double, double>, const std::string&,
                                       const std::string&);

void CommandLine::add_real(const std::string& names, std::optional<double>& value, double least,
                           double most, const std::string& help) {
  const auto store = [=, this, &value](const std::string& text) {
    value = number_in(text, least, most, label(names));
  };
  app_->add_option_function<std::string>(names, store, help)->type_name("X");
}

void CommandLine::add_flag(const std::string& names, bool& value, const std::string& help) {
  app_->add_flag(names, value, help);
}

void CommandLine::add_file(const std::string& names, std::string& path, const std::string& help) {
  const auto store = [=, this, &path](const std::string& text) {
    if (text.empty()) throw BadInput(label(names) + ": the file name is empty");
    path = text;
  };
  app_->add_option_function<std::string>(names, store, help)->type_name("FILE");
}

void CommandLine::add_choice(const std::string& names, std::vector<std::string> words,
                             std::size_t preset, const std::string& help,
                             std::function<void(std::size_t)> store) {
  const std::string shown = fmt::to_string(fmt::join(words, "|"));
  const std::string full_help = fmt::format("{} (default {})", help, words.at(preset));
  const auto choose = [=, this, words = std::move(words),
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

void CommandLine::add_alias(const std::string& spelling, const std::string& name) {
  aliases_[spelling] = name;
  CLI::Option* option = app_->get_option(name);
  option->description(fmt::format("Or {}. {}", spelling, option->get_description()));
}

void CommandLine::send_numbers(const std::string& option, const std::string& name) {
  for_numbers_[option] = name;
}

void CommandLine::refuse(const std::string& names, const std::string& why) {
  const auto fail = [=, this](const std::vector<std::string>&) {
    throw BadInput(label(names) + ": " + why);
  };
  app_->add_option_function<std::vector<std::string>>(names, fail)->expected(0, 1)->group("");
}

std::string CommandLine::label(std::string names) const {
  for (const auto& [spelling, name] : aliases_) {
    if (names == name) names.insert(0, spelling + ",");
  }
  std::ranges::replace(names, ',', '/');
  return names;
}

std::string CommandLine::respelled(std::string word, std::string_view next) const {
  const auto alias = aliases_.find(word.substr(0, word.find('=')));
  if (alias != aliases_.end()) return word.replace(0, alias->first.size(), alias->second);
  for (const auto& [option, name] : for_numbers_) {
    if (word == option && next.find_first_of(number_starts) == 0) return name;
    if (word.starts_with(option) &&
        word.find_first_of(number_starts, option.size()) == option.size()) {
      return word.replace(0, option.size(), name + "=");
    }
  }
  return word;
}

bool CommandLine::precedes(const std::string& first, const std::string& second,
                           const std::string& value) const {
  bool has_first = false;
  std::size_t seconds = 0;
  for (const CLI::Option* option : app_->parse_order()) {
    has_first = has_first || option == app_->get_option(first);
    if (option != app_->get_option(second)) continue;
    if (sonde::support::lower_case(option->results().at(seconds++)) == value) return has_first;
  }
  return false;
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
  app_->add_option("--json", common_.json,
                   "Write the result as JSON; '-' is stdout, and %pid% and the like are expanded")
      ->type_name("FILE");
  app_->add_flag("--list", wants_list_, "List the backends and variants of this build");
}

std::optional<CommonOptions> CommandLine::parse(int argc, char** argv,
                                                std::span<const std::string_view> backends,
                                                std::string_view variants) {
  add_common_options();
  std::vector<std::string> words;  // last first, as CLI11 takes them
  for (int n = argc - 1; n > 0; --n) {
    words.push_back(respelled(argv[n], n + 1 < argc ? argv[n + 1] : ""));
  }
  try {
    app_->parse(words);
  } catch (const CLI::Success& answered) {
    app_->exit(answered);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw BadInput(fmt::format("{} (see --help)", error.what()));
  }
  if (!wants_list_) return common_;
  fmt::print("{}{}", list_backends(common_, backends), variants);
  return std::nullopt;
}

}  // namespace miniapp
