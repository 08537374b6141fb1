#include "input/result.hpp"

#include <fmt/format.h>

#include <cmath>

#include "input/readers.hpp"
#include "metrics/meters.hpp"
#include "model/lacks.hpp"

namespace sonde::input {
namespace {

using model::Metadata;

constexpr std::uint64_t newest_version = 1;

/// The parameters that say how the work is done, and not what it is. The same list is in
/// tools/sonde_tools/sweep/results.py.
constexpr auto tuning_parameters = std::to_array<std::string_view>(
    {"threads", "ranks", "split", "simd", "async", "batch", "grid", "bins", "halo", "autotune",
     "bytes_per_point", "flops_per_point", "timed_passes", "ring_bytes", "streams", "chunks"});

/// A result's keys, and what a profile's metadata calls the same facts.
constexpr auto metadata_keys = std::to_array<std::pair<const char*, const char*>>({
    {"host", "hostname"},
    {"command", "cmdline"},
    {"cpu", "cpu.name"},
    {"driver", "gpu.driver"},
    {"compiler_flags", "compiler.flags"},
    {"sonde_version", "sonde.version"},
});

double amount_of(const Field& field, double most) {
  if (field.number() < 0 || field.number() > most) field.refuse("this is out of range");
  return field.number();
}

void read_texts(const Field& file, std::initializer_list<const char*> keys, Metadata& texts) {
  for (const char* key : keys) {
    if (const Field value = file.optional(key); !value.is_null()) texts[key] = value.text();
  }
}

}  // namespace

Result read_result(const Field& file) {
  if (const std::uint64_t version = file["version"].whole(); version != newest_version) {
    file.refuse(fmt::format("it has version {}, and this Sonde reads up to version {}", version,
                            newest_version));
  }
  constexpr double most_seconds = 1e9;
  Result result;
  for (const char* key : {"app", "backend", "variant", "device"})
    result.setup[key] = file[key].text();
  read_texts(file,
             {"cpu", "driver", "compiler", "compiler_flags", "cuda_compiler", "sonde_version"},
             result.setup);
  read_texts(file, {"host", "date"}, result.occasion);
  file.optional("command").for_items([&](const Field& word) {
    std::string& command = result.occasion["command"];
    command += (command.empty() ? "" : " ") + word.text();
  });
  result.parameters["ranks"] = "1";  // the oldest files do not say so
  file["parameters"].for_members([&](const std::string& name, const Field& value) {
    result.parameters[name] = value.spelled();
  });
  result.seconds = amount_of(file["seconds"], most_seconds);
  result.seconds_min = amount_of(file["seconds_min"], most_seconds);
  result.seconds_max = amount_of(file["seconds_max"], most_seconds);
  result.runs = file["runs"].whole();
  result.rate = amount_of(file["rate"], 1e100);
  result.rate_unit = file["rate_unit"].text();
  result.is_valid = file["rate_valid"].boolean();
  const Field verification = file["verification"];
  result.verification = verification["status"].text();
  file.optional("figures").for_members([&](const std::string& name, const Field& value) {
    if (!value.is_null()) result.figures[name] = value.number();
    if (result.figures.size() > limit::metrics)
      value.refuse(fmt::format("there are more than {} figures", limit::metrics));
  });
  return result;
}

Metadata Result::identity() const {
  Metadata all = setup;
  all.insert(parameters.begin(), parameters.end());
  return all;
}

Metadata Result::problem() const {
  Metadata found = parameters;
  std::erase_if(
      found, [](const auto& one) { return std::ranges::count(tuning_parameters, one.first) > 0; });
  const std::string& app = found["app"] = setup.at("app");
  const auto split = parameters.find("split");
  const bool is_replicated = split != parameters.end() ? split->second == "0" : app == "transfer";
  found["copies of the problem"] = is_replicated ? parameters.at("ranks") : "1";
  return found;
}

model::Profile Result::profile() const {
  model::Profile profile;
  profile.metadata = identity();
  profile.metadata.insert(occasion.begin(), occasion.end());
  for (const auto& [key, name] : metadata_keys) {
    if (const auto found = profile.metadata.extract(key)) profile.metadata[name] = found.mapped();
  }
  profile.metadata["verification"] = verification;
  namespace lack = model::lack;
  profile.metadata[lack::key] = fmt::format("{} {} {} {}", lack::details, lack::iterations,
                                            lack::launches, lack::copied_bytes);

  const model::PathId region =
      profile.tree.add(model::root_path, {model::FrameKind::region, setup.at("app")});
  for (const model::PathId path : {model::root_path, region})
    profile.add_time(path, 0, std::llround(seconds * 1e9));
  profile.add(region, "visits", 1);

  profile.metrics = metrics::known_metrics();
  const auto add = [&](model::Metric metric, double value) {
    metric.extent = model::Extent::visit;
    metric.combine = model::Combine::none;
    profile.add(model::root_path, profile.metrics.add(metric), value);
  };
  add({.name = "rate",
       .title = fmt::format("Rate ({})", rate_unit),
       .shown = model::Shown::by_default},
      rate);
  for (const auto& [name, value] : figures)
    add({.name = name, .title = name, .decimals = value < 1000 ? 9 : 0}, value);
  return profile;
}

std::string differences(const Metadata& one, const Metadata& other) {
  Metadata both = one;
  both.insert(other.begin(), other.end());
  std::vector<std::string> parts;
  for (const auto& member : both) {
    const auto value_in = [&](const Metadata& side) -> std::string {
      return side.contains(member.first) ? side.at(member.first) : "none";
    };
    if (value_in(one) != value_in(other))
      parts.push_back(fmt::format("{}: {} and {}", member.first, value_in(one), value_in(other)));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace sonde::input
