#include "output/stored_insides.hpp"

#include "model/names.hpp"
#include "output/json_text.hpp"

namespace sonde::output {
namespace {

namespace inside = model::inside;

void add_unless_zero(std::string_view key, double value, SortedMembers& json) {
  if (value != 0) json[std::string(key)] = json_number(value);
}

SortedMembers members_of(const inside::Line& line) {
  if (line.file.empty()) return {};
  return {{"file", json_string(line.file)}, {"line", std::to_string(line.number)}};
}

std::string json_of_spot(const decltype(inside::Kernel::samples)::value_type& entry) {
  const auto& [spot, samples] = entry;
  SortedMembers stalls;
  for (std::size_t stall = 0; stall < inside::stall_count; ++stall)
    add_unless_zero(inside::stalls.at(stall).name, samples.stalls[stall], stalls);
  SortedMembers json = members_of(spot.first);
  json["operation"] = json_string(model::names::of(inside::operation_names, spot.second));
  json["stalls"] = json_sorted_object(stalls);
  add_unless_zero("bytes", samples.bytes, json);
  add_unless_zero("round_trips", samples.round_trips, json);
  return json_sorted_object(json);
}

std::string json_of_kernel(const decltype(model::Insides::kernels)::value_type& entry) {
  const auto& [key, kernel] = entry;
  SortedMembers counters;
  for (std::size_t counter = 0; counter < inside::counter_count; ++counter) {
    if (kernel.counters[inside::sampled_ns] > 0)
      counters[std::string(inside::counter_names.at(counter))] =
          json_number(kernel.counters[counter]);
  }
  SortedMembers json{{"kernel", json_string(key.first)},
                     {"entry", json_sorted_object(members_of(kernel.entry))},
                     {"samples", json_list(kernel.samples, json_of_spot)},
                     {"counters", json_sorted_object(counters)}};
  if (!key.second.empty()) json["file"] = json_string(key.second);
  add_unless_zero("idle_samples", kernel.idle_samples, json);
  add_unless_zero("mixed_ns", kernel.mixed_ns, json);
  add_unless_zero("overlapped_ns", kernel.overlapped_ns, json);
  return json_sorted_object(json);
}

}  // namespace

std::string json_of(const model::Insides& insides) {
  const auto& [multiprocessors, warps, fp64_slowdown, bytes_per_cycle] = insides.device;
  return json_sorted_object({{"multiprocessors", json_number(multiprocessors)},
                             {"warps", json_number(warps)},
                             {"fp64_slowdown", json_number(fp64_slowdown)},
                             {"dram_bytes_per_cycle", json_number(bytes_per_cycle)},
                             {"kernels", json_list(insides.kernels, json_of_kernel)}});
}

}  // namespace sonde::output
