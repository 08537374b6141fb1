#include "config/metadata_file.hpp"

#include <nlohmann/json.hpp>

#include <cstring>
#include <fstream>

#include "config/grammar.hpp"
#include "output/json_text.hpp"

namespace sonde::config {
namespace {

using Json = nlohmann::json;

/// Takes the parser's events. A whole document would not do in a host, as json_text.hpp explains.
class Flattener {
 public:
  explicit Flattener(const std::string& path) : path_(path) {}
  model::Metadata take() { return std::move(found_); }

  bool null() { return put("null"); }
  bool boolean(bool value) { return put(fmt::to_string(value)); }
  bool number_integer(std::int64_t value) { return put(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) { return put(std::to_string(value)); }
  bool number_float(double value, const std::string& /*spelling*/) {
    return put(output::json_exact_number(value));
  }
  bool string(const std::string& value) {
    return put(levels_in_list_ > 0 ? output::json_utf8_string(value) : value);
  }
  static bool binary(const Json::binary_t& /*value*/) { return false; }

  bool key(const std::string& name) {
    if (levels_in_list_ > 0) return put(output::json_utf8_string(name) + ':');
    key_ = prefixes_.back() + name;
    found_.erase(key_);
    return true;
  }
  bool start_object(std::size_t /*size*/) {
    if (levels_in_list_ > 0) return open("{");
    prefixes_.push_back(prefixes_.empty() ? "" : key_ + '.');
    return check_depth();
  }
  bool end_object() {
    if (levels_in_list_ > 0) return close('}');
    prefixes_.pop_back();
    return true;
  }
  bool start_array(std::size_t /*size*/) { return open("["); }
  bool end_array() { return close(']'); }

  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const std::exception& error) {
    refuse(std::string_view(error.what()).substr(0, 240));
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw ConfigError(fmt::format("'{}' is not usable JSON: {}", path_, why));
  }

 private:
  bool put(const std::string& piece) {
    if (prefixes_.empty()) throw ConfigError(fmt::format("'{}' must hold a JSON object", path_));
    std::string& text = found_[key_];
    const bool follows_a_value =
        levels_in_list_ > 0 && std::string_view("[{:").find(text.back()) == std::string_view::npos;
    text.append(follows_a_value ? "," : "").append(piece);
    return true;
  }
  bool open(const char* bracket) {
    put(bracket);
    ++levels_in_list_;
    return check_depth();
  }
  bool close(char bracket) {
    found_[key_] += bracket;
    --levels_in_list_;
    return true;
  }
  [[nodiscard]] bool check_depth() const {
    if (prefixes_.size() + levels_in_list_ > 64) refuse("it is nested more than 64 deep");
    return true;
  }

  const std::string& path_;
  model::Metadata found_;
  std::vector<std::string> prefixes_;  ///< of the keys in each open object outside any list
  std::string key_;
  std::size_t levels_in_list_ = 0;  ///< the outermost open list, and what is open inside it
};

}  // namespace

model::Metadata read_metadata_file(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw ConfigError(fmt::format("cannot read '{}': {}", path, std::strerror(errno)));
  Flattener flattener(path);
  try {
    Json::sax_parse(file, &flattener);
  } catch (const std::ios_base::failure& error) {
    flattener.refuse(error.what());
  }
  return flattener.take();
}

}  // namespace sonde::config
