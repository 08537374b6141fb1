// A subcommand's options, from one table that its help is made of too.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "cli/errors.hpp"

namespace sonde::cli {

struct Flag {
  const char* name;
  char letter;        ///< 0 if it has none
  const char* value;  ///< as help shows it; null if it takes none
  const char* help;
};

struct Syntax {
  const char* command;
  const char* operands;
  const char* about;
  std::vector<Flag> flags;
  const char* examples;
  bool stops_at_operand = false;  ///< what follows the first is another program's
};

class Arguments {
 public:
  /// `words` start with the subcommand's name. Throws BadInput or Help.
  Arguments(const Syntax& syntax, std::span<char*> words);

  [[nodiscard]] bool has(const std::string& flag) const { return values_.contains(flag); }
  /// The last one given.
  [[nodiscard]] std::string value(const std::string& flag, const std::string& if_absent = "") const;
  /// That, through a function that may throw BadInput, which then names the flag.
  template <class Parse>
  auto parsed(const std::string& flag, const std::string& if_absent, Parse parse) const {
    try {
      return parse(value(flag, if_absent));
    } catch (const BadInput& error) {
      throw BadInput("--" + flag + ": " + error.what());
    }
  }
  /// All that were given, with commas between them.
  [[nodiscard]] std::string joined(const std::string& flag) const;

  /// Throws BadInput unless their number is in this range. A null pointer follows the last.
  [[nodiscard]] std::span<char*> operands(std::size_t least,
                                          std::size_t most = ~std::size_t{0}) const;

 private:
  const Syntax& syntax_;
  std::map<std::string, std::vector<std::string>> values_;
  std::span<char*> operands_;
};

}  // namespace sonde::cli
