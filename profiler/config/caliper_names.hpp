// The recipes and options of Caliper 2.3 to 2.15 that are not in Sonde's own table.
#pragma once

#include <span>
#include <string_view>

#include "config/grammar.hpp"

namespace sonde::config {

struct LackedWord {
  std::string_view name;
  std::string_view remark;  ///< why it is lacked, or what comes nearest
};

std::span<const LackedWord> lacked_words();

/// An item with one of Caliper's former names gets the present name, and any option that this
/// needs.
Item renamed(Item item);

}  // namespace sonde::config
