#include <cmath>

#include "input/readers.hpp"

namespace sonde::input {
namespace {

namespace inside = model::inside;

double amount_or_zero(const Field& object, std::string_view key) {
  return object.optional(key).is_null() ? 0 : object[key].amount();
}

inside::Line line_of(const Field& field) {
  if (!field.has("file")) return {};
  return {field["file"].bytes(), static_cast<std::uint32_t>(field["line"].whole(UINT32_MAX))};
}

/// A stall or an operation that only a later Sonde knows counts as `misc` or `other`.
void add_spot(const Field& field, inside::Kernel& kernel) {
  const auto& names = inside::operation_names;
  const auto operation =
      (std::ranges::find(names, field["operation"].text()) - names.begin()) % names.size();
  inside::Samples& samples =
      kernel.samples[{line_of(field), static_cast<inside::Operation>(operation)}];
  samples.bytes += amount_or_zero(field, "bytes");
  samples.round_trips += amount_or_zero(field, "round_trips");
  field["stalls"].for_members([&](const std::string& name, const Field& count) {
    samples.stalls[inside::stall_named(name)] += count.amount();
  });
}

inside::Kernel kernel_of(const Field& field) {
  inside::Kernel kernel{.entry = line_of(field["entry"]),
                        .idle_samples = amount_or_zero(field, "idle_samples"),
                        .mixed_ns = amount_or_zero(field, "mixed_ns"),
                        .overlapped_ns = amount_or_zero(field, "overlapped_ns")};
  field["samples"].for_items([&](const Field& spot) { add_spot(spot, kernel); });
  const Field counters = field["counters"];
  for (std::size_t counter = 0; counter < inside::counter_count && counters.has("sampled_ns");
       ++counter) {
    const Field value = counters.optional(inside::counter_names.at(counter));
    kernel.counters[counter] = value.is_null() ? std::nan("") : value.amount();
  }
  return kernel;
}

}  // namespace

model::Insides read_insides(const Field& field) {
  model::Insides insides{{field["multiprocessors"].amount(), field["warps"].amount(),
                          field["fp64_slowdown"].amount(), field["dram_bytes_per_cycle"].amount()}};
  field["kernels"].for_items([&](const Field& one) {
    insides.kernels[{one["kernel"].bytes(), one.has("file") ? one["file"].bytes() : ""}] +=
        kernel_of(one);
  });
  return insides;
}

}  // namespace sonde::input
