// The units that files may give.
#pragma once

#include <map>
#include <string>

namespace acoustic {

/// By their names in lower case.
using Units = std::map<std::string, double>;

constexpr double foot = 0.3048;

inline const Units in_metres{{"m", 1},      {"metre", 1}, {"metres", 1}, {"meter", 1},
                             {"meters", 1}, {"km", 1000}, {"ft", foot},  {"feet", foot}};
inline const Units in_milliseconds{{"ms", 1},   {"msec", 1},   {"milliseconds", 1},
                                   {"s", 1000}, {"sec", 1000}, {"seconds", 1000},
                                   {"us", 1e-3}};

}  // namespace acoustic
