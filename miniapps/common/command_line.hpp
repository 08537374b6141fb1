// A miniapp's command line: the options that all share, and a way to add its own.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace miniapp {

struct CommonOptions {
  std::string profile;
  std::string backend;  ///< empty: the best that is available
  std::optional<std::uint64_t> threads;
  std::optional<std::uint64_t> device;
  std::optional<std::uint64_t> repeat;
  bool verify = false;
  std::string json;
};

class CommandLine {
 public:
  CommandLine(const std::string& app, const std::string& description, const std::string& examples);
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;
  ~CommandLine();

  /// A whole number in decimal. `names` is such as "-l,--lookups".
  void add_count(const std::string& names, std::optional<std::uint64_t>& value, std::uint64_t least,
                 std::uint64_t most, const std::string& help);

  /// From `fewest` to three numbers, such as one for each axis. `Number` is int or double.
  template <class Number>
  void add_numbers(const std::string& names, std::vector<Number>& values, std::size_t fewest,
                   std::pair<Number, Number> range, const std::string& shown_as,
                   const std::string& help);

  /// A finite real number from `least` to `most`.
  void add_real(const std::string& names, std::optional<double>& value, double least, double most,
                const std::string& help);

  void add_flag(const std::string& names, bool& value, const std::string& help);
  void add_file(const std::string& names, std::string& path, const std::string& help);

  /// One of `words`, in any letter case, stored as its position. `value` holds the default.
  template <class Enum>
  void add_choice(const std::string& names, Enum& value, std::vector<std::string> words,
                  const std::string& help) {
    add_choice(names, std::move(words), static_cast<std::size_t>(value), help,
               [&value](std::size_t index) { value = static_cast<Enum>(index); });
  }

  /// Lets `spelling`, a long name with a single dash such as "-so", stand for `name`.
  void add_alias(const std::string& spelling, const std::string& name);

  /// Gives the values of `option`, such as "-P", that start like a number to the option `name`.
  void send_numbers(const std::string& option, const std::string& name);

  /// An option of the original program that this one lacks.
  void refuse(const std::string& names, const std::string& why);

  /// Nothing if --help, --version or --list has been answered. That one prints which of `backends`
  /// are available, and then `variants`. Throws BadInput.
  std::optional<CommonOptions> parse(int argc, char** argv,
                                     std::span<const std::string_view> backends,
                                     std::string_view variants);

  /// After parse(): whether `first` came before `second` was first given `value`.
  [[nodiscard]] bool precedes(const std::string& first, const std::string& second,
                              const std::string& value) const;

 private:
  void add_choice(const std::string& names, std::vector<std::string> words, std::size_t preset,
                  const std::string& help, std::function<void(std::size_t)> store);
  void add_common_options();
  [[nodiscard]] std::string respelled(std::string word, std::string_view next) const;
  [[nodiscard]] std::string label(std::string names) const;

  std::unique_ptr<CLI::App> app_;
  std::map<std::string, std::string> aliases_;
  std::map<std::string, std::string> for_numbers_;
  CommonOptions common_;
  bool wants_list_ = false;
};

}  // namespace miniapp
