// What every .cali file has without saying so.
#pragma once

#include <cstdint>

namespace sonde::model::cali {

using Id = std::uint64_t;  ///< of a node

constexpr Id int_type = 1;
constexpr Id whole_type = 2;
constexpr Id string_type = 3;
constexpr Id double_type = 5;
constexpr Id name_attribute = 8;
constexpr Id type_attribute = 9;
constexpr Id flags_attribute = 10;
constexpr Id first_id = 12;

// Attributes of Spot's files.
constexpr const char* channel_attribute = "spot.channel";
constexpr const char* tree_channel = "regionprofile";
constexpr const char* block_attribute = "block";

enum Flags {
  as_value = 1,
  of_process = 12,
  of_thread = 20,
  scope = 60,  ///< the bits of the two above
  no_events = 64,
  hidden = 128,
  nested = 256,
  global = 512,
  summable = 2048
};

}  // namespace sonde::model::cali
