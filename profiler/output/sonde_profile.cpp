#include "output/sonde_profile.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <array>
#include <bit>

#include "output/writers.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

using Json = nlohmann::json;
using model::Profile;
using model::Row;
using support::escape_invalid_utf8;

constexpr const char* format_name = "sonde-profile";
constexpr int version_of_one = 1;
constexpr int version_of_many = 2;  ///< a list of what version 1 holds

// The stored names of each enumeration, in the order of its values.
constexpr std::array row_kinds{"region", "loop",        "cuda_api",    "mpi",
                               "openmp", "openmp_task", "openmp_wait", "kokkos"};
constexpr std::array uses{"sent", "received", "collective", "copied", "allocated", "freed"};
constexpr std::array memories{"host_peak", "gpu_peak"};
constexpr std::array sources{"cuda",    "mpi",    "openmp",     "kokkos",
                             "samples", "events", "host_memory"};  ///< by bit
constexpr std::array gpu_kinds{"kernel", "memcpy", "memset"};
constexpr std::array directions{"none", "to_device", "to_host", "on_device", "on_host"};
constexpr std::array gpu_states{"not_requested", "measured", "unavailable"};

const char* name_of(const auto& names, auto value) {
  return names.at(static_cast<std::size_t>(value));
}

template <class Enum>
Enum value_of(const auto& names, const Json& name) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) throw std::runtime_error("unknown value " + name.dump());
  return static_cast<Enum>(found - names.begin());
}

std::string bytes_of(const Json& text) { return support::unescape_bytes(text.get<std::string>()); }

Json write_amounts(const model::Amounts& amounts) {
  Json json{{"count", amounts.count}, {"bytes", amounts.bytes}};
  if (!amounts.sizes.empty()) json["sizes"] = {amounts.sizes.least, amounts.sizes.most};
  return json;
}

model::Range read_range(const Json& json, const char* key) {
  return json.contains(key) ? model::Range{json[key].at(0), json[key].at(1)} : model::Range{};
}

model::Amounts read_amounts(const Json& json) {
  return {json.at("count"), json.at("bytes"), read_range(json, "sizes")};
}

const Json& optional(const Json& json, const char* key) {
  static const Json none;
  return json.contains(key) ? json[key] : none;
}

Json write_row(const Row& row) {
  Json json{{"name", escape_invalid_utf8(row.name)},
            {"kind", name_of(row_kinds, row.kind)},
            {"parent", row.parent},
            {"wall_ns", row.wall_ns()},
            {"thread_ns", row.thread_ns()},
            {"ns_by_thread", row.ns_by_thread},
            {"visits", row.visits}};
  if (row.iterations > 0) json["iterations"] = row.iterations;
  if (!row.visit_ns.empty()) json["visit_ns"] = {row.visit_ns.least, row.visit_ns.most};
  if (row.left_open) json["left_open"] = true;
  if (row.gpu_busy_ns) json["gpu_busy_ns"] = *row.gpu_busy_ns;
  for (const auto& [activity, totals] : row.gpu) {
    json["gpu"].push_back({{"kind", name_of(gpu_kinds, activity.kind)},
                           {"kernel", escape_invalid_utf8(activity.kernel)},
                           {"direction", name_of(directions, activity.direction)},
                           {"pageable", activity.pageable},
                           {"count", totals.count},
                           {"ns", totals.ns},
                           {"bytes", totals.bytes},
                           {"untimed", totals.untimed}});
  }
  for (const auto& [use, amounts] : row.uses)
    json["uses"][name_of(uses, use)] = write_amounts(amounts);
  for (const auto& [stack, found] : row.samples) {
    json["samples"].push_back({{"thread", stack.thread},
                               {"frames", stack.frames},
                               {"count", found.count},
                               {"ns", found.ns}});
  }
  for (std::size_t memory = 0; memory < memories.size(); ++memory) {
    if (row.peaks[memory] > 0) json[memories[memory]] = row.peaks[memory];
  }
  for (const model::Block& block : row.blocks)
    json["blocks"].push_back({block.iterations, block.ns});
  return json;
}

Row read_row(const Json& json) {
  Row row;
  row.name = bytes_of(json.at("name"));
  row.kind = value_of<model::RowKind>(row_kinds, json.at("kind"));
  row.parent = json.at("parent");
  json.at("ns_by_thread").get_to(row.ns_by_thread);
  row.visits = json.at("visits");
  row.iterations = json.value("iterations", std::uint64_t{0});
  row.visit_ns = read_range(json, "visit_ns");
  row.left_open = json.value("left_open", false);
  if (json.contains("gpu_busy_ns")) row.gpu_busy_ns = json["gpu_busy_ns"].get<std::uint64_t>();
  for (const Json& work : optional(json, "gpu")) {
    const model::GpuActivity activity{
        value_of<model::GpuKind>(gpu_kinds, work.at("kind")), bytes_of(work.at("kernel")),
        value_of<model::Direction>(directions, work.at("direction")), work.at("pageable")};
    row.gpu[activity] += {work.at("count"), work.at("ns"), work.at("bytes"), work.at("untimed")};
  }
  for (const auto& [use, amounts] : optional(json, "uses").items()) {
    row.uses[value_of<model::Use>(uses, use)] = read_amounts(amounts);
  }
  for (const Json& found : optional(json, "samples")) {
    row.samples[{found.at("thread"), found.at("frames")}] += {found.at("count"), found.at("ns")};
  }
  for (std::size_t memory = 0; memory < memories.size(); ++memory) {
    row.peaks[memory] = json.value(memories[memory], std::uint64_t{0});
  }
  for (const Json& block : optional(json, "blocks"))
    row.blocks.push_back({block.at(0), block.at(1)});
  return row;
}

Json write_profile(const Profile& profile) {
  const model::Caveats& caveats = profile.caveats;
  Json json{{"metadata", Json::object()},
            {"gpu",
             {{"state", name_of(gpu_states, caveats.gpu_state)},
              {"problem", escape_invalid_utf8(caveats.gpu_problem)},
              {"dropped", caveats.gpu_losses.dropped},
              {"invalid", caveats.gpu_losses.invalid},
              {"unmatched", caveats.gpu_losses.unmatched}}},
            {"mismatched_ends", caveats.mismatched_ends},
            {"first_mismatch", escape_invalid_utf8(caveats.first_mismatch)}};
  if (profile.job_size > 1) json.update({{"rank", profile.rank}, {"job_size", profile.job_size}});
  for (const auto& [key, value] : profile.metadata) {
    json["metadata"][escape_invalid_utf8(key)] = escape_invalid_utf8(value);
  }
  for (const auto& [source, why] : caveats.unmeasured) {
    json["unmeasured"][name_of(sources, std::countr_zero(source))] = escape_invalid_utf8(why);
  }
  if (caveats.dropped_samples > 0) json["dropped_samples"] = caveats.dropped_samples;
  for (const auto& [ends, amounts] : profile.traffic) {
    json["traffic"]
        .emplace_back(write_amounts(amounts))
        .update({{"from", ends.first}, {"to", ends.second}});
  }
  for (const model::Frame& frame : profile.frames) {
    json["frames"].push_back({{"function", escape_invalid_utf8(frame.function)},
                              {"module", escape_invalid_utf8(frame.module)}});
  }
  for (const Row& row : profile.rows) json["rows"].push_back(write_row(row));
  return json;
}

model::Caveats read_caveats(const Json& json) {
  const Json& gpu = json.at("gpu");
  model::Caveats caveats{value_of<model::GpuState>(gpu_states, gpu.at("state")),
                         bytes_of(gpu.at("problem")),
                         {gpu.at("dropped"), gpu.at("invalid"), gpu.at("unmatched")},
                         json.at("mismatched_ends"),
                         bytes_of(json.at("first_mismatch")),
                         {},
                         json.value("dropped_samples", std::uint64_t{0})};
  for (const auto& [source, why] : optional(json, "unmeasured").items()) {
    caveats.unmeasured[1U << value_of<unsigned>(sources, source)] = bytes_of(why);
  }
  return caveats;
}

Profile read_profile(const Json& json) {
  Profile profile;
  profile.rank = json.value("rank", 0);
  profile.job_size = json.value("job_size", 1);
  for (const auto& [key, value] : json.at("metadata").items()) {
    profile.metadata[support::unescape_bytes(key)] = bytes_of(value);
  }
  profile.caveats = read_caveats(json);
  for (const Json& pair : optional(json, "traffic")) {
    profile.traffic[{pair.at("from"), pair.at("to")}] += read_amounts(pair);
  }
  for (const Json& frame : optional(json, "frames")) {
    profile.frames.push_back({bytes_of(frame.at("function")), bytes_of(frame.at("module"))});
  }
  const Json& rows = json.at("rows");
  profile.rows[0] = read_row(rows.at(0));
  for (std::size_t index = 1; index < rows.size(); ++index) {
    if (profile.rows.emplace_back(read_row(rows[index])).parent >= index) {
      throw std::runtime_error(fmt::format("row {} does not follow its parent", index));
    }
  }
  return profile;
}

std::vector<Profile> read_file(const Json& file) {
  if (file.at("format") != format_name) throw std::runtime_error("its format is another");
  if (file.at("version") == version_of_one) return {read_profile(file)};
  if (file.at("version") != version_of_many) {
    throw std::runtime_error(fmt::format("it has version {}, and this Sonde reads up to version {}",
                                         file["version"].dump(), version_of_many));
  }
  std::vector<Profile> profiles;
  for (const Json& rank : file.at("ranks")) profiles.push_back(read_profile(rank));
  if (profiles.empty()) throw std::runtime_error("it has no rank");
  return profiles;
}

std::string write(std::span<const Profile> profiles, const Layout& /*layout*/) {
  if (profiles.size() == 1) {
    Json file = write_profile(profiles[0]);
    file.update({{"format", format_name}, {"version", version_of_one}});
    return file.dump() + '\n';
  }
  // Rank by rank, since JSON values take many times the memory of their text.
  std::string text =
      fmt::format(R"({{"format":"{}","version":{},"ranks":[)", format_name, version_of_many);
  for (const Profile& profile : profiles) {
    text += (&profile == profiles.data() ? "\n" : ",\n") + write_profile(profile).dump();
  }
  return text + "]}\n";
}

}  // namespace

const FileWriter sonde_profile{write};

std::vector<Profile> read_sonde_profile(std::string_view text) {
  try {
    return read_file(Json::parse(text));
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("not a usable {}: {}", format_name, error.what()));
  }
}

}  // namespace sonde::output
