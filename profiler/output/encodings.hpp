// The formats of table files. See docs/formats.md.
#pragma once

#include "model/records.hpp"

namespace sonde::output {

enum class Encoding : std::uint8_t { json_split, json, cali, csv };

std::string as_json_split(const model::Records& table);
std::string as_json(const model::Records& table);
std::string as_cali(const model::Records& table);
std::string as_csv(const model::Records& table);

inline std::string encode(const model::Records& table, Encoding encoding) {
  constexpr std::array encoders{as_json_split, as_json, as_cali, as_csv};
  return encoders.at(static_cast<std::size_t>(encoding))(table);
}

/// The names from the top down to a node, joined by `/`, with a backslash before each `/` and `\`
/// in them. Only the last `most` names are there, after `.../`.
std::string path_of(const model::Records& table, std::size_t node, std::size_t most);

}  // namespace sonde::output
