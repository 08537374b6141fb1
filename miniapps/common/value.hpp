// Named values: the parameters of a run, and the attributes of a file.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

namespace miniapp {

using Value = std::variant<std::uint64_t, double, std::string>;
using Values = std::map<std::string, Value>;

}  // namespace miniapp
