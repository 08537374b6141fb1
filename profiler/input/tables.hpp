// Reading table files, Sonde's and Caliper's. Every function throws BadFile.
#pragma once

#include "input/json.hpp"
#include "model/records.hpp"

namespace sonde::input {

model::Records read_cali(std::string_view text);
model::Records read_json_split(const Field& file);
model::Records read_json_list(const Field& file);
model::Records read_csv(std::string_view text);

}  // namespace sonde::input
