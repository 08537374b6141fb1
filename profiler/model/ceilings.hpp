// The most that a device was measured to do, in GB/s and GFLOP/s; 0 if unknown. A file for nvcc
// includes this header, and nvcc 12.4 cannot evaluate the tables that model/profile.hpp would
// bring.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "support/numbers.hpp"

namespace sonde::model {

struct Roof {
  double memory = 0;
  double fp32 = 0;
  double fp64 = 0;
  double to_device = 0;  ///< over a GPU's link to the host
  double to_host = 0;
  double threads = 0;  ///< of a processor

  static constexpr auto members() {
    return std::to_array<std::pair<const char*, double Roof::*>>({{"memory", &Roof::memory},
                                                                  {"fp32", &Roof::fp32},
                                                                  {"fp64", &Roof::fp64},
                                                                  {"to_device", &Roof::to_device},
                                                                  {"to_host", &Roof::to_host},
                                                                  {"threads", &Roof::threads}});
  }

  /// A profile carries its roofs as `roof.cpu.memory` and so on; `device` is `cpu` or `gpu`.
  static std::string key(const std::string& device, const char* member) {
    return "roof." + device + '.' + member;
  }

  static Roof in(const std::map<std::string, std::string>& metadata, const std::string& device) {
    Roof roof;
    for (const auto& [name, member] : members()) {
      const auto found = metadata.find(key(device, name));
      if (found == metadata.end()) continue;
      const double value = support::number_in<double>(found->second).value_or(0);
      if (value > 1e-6 && value < 1e15) roof.*member = value;
    }
    return roof;
  }
};

struct Ceilings {
  std::string device;
  std::vector<Roof> roofs;  ///< a processor has one for each of several numbers of threads, rising
};

}  // namespace sonde::model
