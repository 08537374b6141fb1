// The values that Adiak has been given, for reports and for adiak_tool.h.
#pragma once

#include <adiak.h>

#include <string>
#include <vector>

namespace sonde::compat {

/// A scalar as text, or a container, whose items follow it.
struct Item {
  adiak_type_t type;
  std::string text{};
  int count = 0;
};

using Items = std::vector<Item>;

struct Label {
  std::string name;
  int category = adiak_general;
  std::string subcategory{};
};

/// Set by adiak_init, which the program calls before other threads use Adiak.
inline bool is_first_rank = true;

/// For adiak_tool.h alone.
void remember(const Label& label, const Items& value);

/// Also as metadata.
void publish(const Label& label, const Items& value);

}  // namespace sonde::compat
