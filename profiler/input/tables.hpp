// Reading table files, Sonde's and Caliper's. Every function throws BadFile.
#pragma once

#include "input/json.hpp"
#include "input/table.hpp"

namespace sonde::input {

Table read_cali(std::string_view text);
Table read_json_split(const Field& file);
/// A list of records, or an object with `records`, `globals` and `attributes`.
Table read_json_records(const Field& file);
Table read_csv(std::string_view text);

}  // namespace sonde::input
