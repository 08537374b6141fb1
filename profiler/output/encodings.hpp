// The formats of table files. See docs/formats.md.
#pragma once

#include <functional>

#include "model/table_file.hpp"

namespace sonde::output {

enum class Encoding : std::uint8_t { json_split, json, cali, csv };

std::string as_json_split(const model::TableFile& table);
std::string as_json(const model::TableFile& table);
std::string as_cali(const model::TableFile& table);
std::string as_csv(const model::TableFile& table);

inline std::string encode(const model::TableFile& table, Encoding encoding) {
  constexpr std::array encoders{as_json_split, as_json, as_cali, as_csv};
  return encoders.at(static_cast<std::size_t>(encoding))(table);
}

/// Calls `visit(path, rank, record)` for each record. Before that, it visits the paths above that
/// have had no visit, with a record that has no values, unless `may_lack_record` names them.
void for_each_with_parents(const model::TableFile& table, const std::vector<bool>& may_lack_record,
                           const std::function<void(model::PathId, int, std::size_t)>& visit);

/// The names along a path, joined by `/`, with a backslash before each `/` and `\`
/// in them. Only the last `most` names are there, after `.../`.
std::string path_text(const model::CallTree& tree, model::PathId path, std::size_t most);

}  // namespace sonde::output
