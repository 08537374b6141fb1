// A reader for each format of docs/formats.md and docs/caliper-files.md. Each throws BadFile.
#pragma once

#include "input/json.hpp"
#include "input/result.hpp"
#include "input/table.hpp"
#include "model/profile.hpp"

namespace sonde::input {

Table read_cali(std::string_view text);
Table read_json_split(const Field& file);
/// A list of records, or an object with `records`, `globals` and `attributes`.
Table read_json_records(const Field& file);
Table read_csv(std::string_view text);

/// A profile for each rank.
std::vector<model::Profile> read_sonde_profile(const Field& file);

Result read_result(const Field& file);
/// A part of that format.
model::Insides read_insides(const Field& field);

}  // namespace sonde::input
