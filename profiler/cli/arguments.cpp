#include "cli/arguments.hpp"

#include <fmt/format.h>
#include <getopt.h>

#include "cli/errors.hpp"

namespace sonde::cli {
namespace {

constexpr int first_long_code = 256;

std::string help_of(const Syntax& syntax) {
  std::string text =
      fmt::format("Usage: sonde {} {}\n\n{}\n\n", syntax.command, syntax.operands, syntax.about);
  for (const Flag& flag : syntax.flags) {
    const std::string letter = flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "";
    const std::string usage =
        fmt::format("{}--{} {}", letter, flag.name, flag.value != nullptr ? flag.value : "");
    text += fmt::format("  {:<24}{}\n", usage, flag.help);
  }
  return text + "\nExamples:\n" + syntax.examples;
}

}  // namespace

Arguments::Arguments(const Syntax& syntax, std::span<char*> words) : syntax_(syntax) {
  std::string letters = syntax.stops_at_operand ? "+:h" : ":h";
  std::vector<option> options{{"help", no_argument, nullptr, 'h'}};
  std::map<int, const Flag*> by_code;
  for (const Flag& flag : syntax.flags) {
    const int code =
        flag.letter != 0 ? flag.letter : first_long_code + static_cast<int>(by_code.size());
    by_code[code] = &flag;
    options.push_back(
        {flag.name, flag.value != nullptr ? required_argument : no_argument, nullptr, code});
    if (flag.letter != 0)
      letters += fmt::format("{}{}", flag.letter, flag.value != nullptr ? ":" : "");
  }
  options.push_back({});

  const auto next = [&] {
    return ::getopt_long(static_cast<int>(words.size()), words.data(), letters.c_str(),
                         options.data(), nullptr);
  };
  for (int code = next(); code != -1; code = next()) {
    if (code == 'h') throw Help(help_of(syntax));
    if (code == ':')
      throw BadInput(
          fmt::format("{} needs a value: {}", words[optind - 1], by_code.at(optopt)->value));
    if (code == '?') {
      const bool is_letter = optopt > 0 && optopt < first_long_code;
      throw BadInput(
          fmt::format("there is no option {}; see 'sonde {} --help'",
                      is_letter ? std::string{'-', static_cast<char>(optopt)} : words[optind - 1],
                      syntax.command));
    }
    values_[by_code.at(code)->name].emplace_back(optarg != nullptr ? optarg : "");
  }
  operands_ = words.subspan(optind);
}

std::string Arguments::value(const std::string& flag, const std::string& if_absent) const {
  return has(flag) ? values_.at(flag).back() : if_absent;
}

std::string Arguments::joined(const std::string& flag) const {
  return has(flag) ? fmt::to_string(fmt::join(values_.at(flag), ",")) : "";
}

std::span<char*> Arguments::operands(std::size_t least, std::size_t most) const {
  if (operands_.size() >= least && operands_.size() <= most) return operands_;
  throw BadInput(fmt::format("too {} arguments for 'sonde {} {}'",
                             operands_.size() < least ? "few" : "many", syntax_.command,
                             syntax_.operands));
}

}  // namespace sonde::cli
