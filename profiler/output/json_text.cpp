#include "output/json_text.hpp"

#include <nlohmann/json.hpp>

namespace sonde::output {

std::string json_utf8_string(std::string_view valid, bool for_html) {
  constexpr std::string_view with_short_escape = "\"\\\b\f\n\r\t";
  constexpr std::string_view short_escapes = "\"\\bfnrt";
  std::string text = "\"";
  for (std::string_view rest = valid; !rest.empty();) {
    const auto [code, length] = support::first_character(rest);
    if (const std::size_t which = with_short_escape.find(rest[0]); which != rest.npos) {
      text += {'\\', short_escapes[which]};
    } else if (support::is_control(code) || (for_html && code == '<')) {
      text += fmt::format("\\u{:04x}", std::uint32_t{code});
    } else {
      text += rest.substr(0, length);
    }
    rest.remove_prefix(length);
  }
  text += '"';
  return text;
}

std::string json_exact_number(double value) { return nlohmann::json(value).dump(); }

void append_sorted_object(std::string& text, const SortedMembers& members,
                          const std::function<void(const std::string&)>& fill) {
  text += '{';
  for (const auto& [key, value] : members) {
    separated(text).append(json_string(key)).append(":").append(value);
    if (value.empty()) fill(key);
  }
  text += '}';
}

}  // namespace sonde::output
