// Names of files with %key% in them, as in `run-%hostname%-%pid%.json`.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace sonde::support {

/// Replaces each %key% by its value. An unknown key is replaced by nothing, and is passed to
/// `on_unknown`. A % without a partner stays.
std::string expand_name(std::string_view pattern, const std::map<std::string, std::string>& values,
                        auto on_unknown) {
  std::string name;
  while (true) {
    const std::size_t open = pattern.find('%');
    const std::size_t close = open == pattern.npos ? open : pattern.find('%', open + 1);
    if (close == pattern.npos) return name += pattern;
    name += pattern.substr(0, open);
    const std::string key(pattern.substr(open + 1, close - open - 1));
    const auto value = values.find(key == "rank" && !values.contains(key) ? "mpi.rank" : key);
    if (value != values.end()) {
      name += value->second;
    } else {
      on_unknown(key);
    }
    pattern.remove_prefix(close + 1);
  }
}

/// For checks before the values are known: a name in the directory that comes before the first
/// %key%, or the pattern itself if it has none.
inline std::string name_before_keys(const std::string& pattern) {
  const std::size_t open = pattern.find('%');
  return open == pattern.rfind('%') ? pattern : pattern.substr(0, open + 1);
}

}  // namespace sonde::support
