#include "output/sonde_profile.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <array>

#include "output/writers.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

using Json = nlohmann::json;
using model::Profile;
using model::Row;
using support::escape_invalid_utf8;

constexpr const char* format_name = "sonde-profile";
constexpr int format_version = 1;

// The stored names of each enumeration, in the order of its values.
constexpr std::array row_kinds{"region", "loop", "cuda_api"};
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

Json write_row(const Row& row) {
  Json json{{"name", escape_invalid_utf8(row.name)},
            {"kind", name_of(row_kinds, row.kind)},
            {"parent", row.parent},
            {"wall_ns", row.wall_ns()},
            {"thread_ns", row.thread_ns()},
            {"ns_by_thread", row.ns_by_thread},
            {"visits", row.visits}};
  if (row.iterations > 0) json["iterations"] = row.iterations;
  if (!row.visit_ns.empty()) json["visit_ns"] = {row.visit_ns.shortest, row.visit_ns.longest};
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
  if (json.contains("visit_ns")) row.visit_ns = {json["visit_ns"].at(0), json["visit_ns"].at(1)};
  row.left_open = json.value("left_open", false);
  if (json.contains("gpu_busy_ns")) row.gpu_busy_ns = json["gpu_busy_ns"].get<std::uint64_t>();
  for (const Json& work : json.value("gpu", Json::array())) {
    const model::GpuActivity activity{
        value_of<model::GpuKind>(gpu_kinds, work.at("kind")), bytes_of(work.at("kernel")),
        value_of<model::Direction>(directions, work.at("direction")), work.at("pageable")};
    row.gpu[activity] += {work.at("count"), work.at("ns"), work.at("bytes"), work.at("untimed")};
  }
  return row;
}

Profile read_profile(const Json& file) {
  if (file.at("format") != format_name) throw std::runtime_error("its format is another");
  if (file.at("version") != format_version) {
    throw std::runtime_error(fmt::format("it has version {}, and this Sonde reads version {}",
                                         file["version"].dump(), format_version));
  }
  Profile profile;
  for (const auto& [key, value] : file.at("metadata").items()) {
    profile.metadata[support::unescape_bytes(key)] = bytes_of(value);
  }
  const Json& gpu = file.at("gpu");
  profile.gpu_state = value_of<model::GpuState>(gpu_states, gpu.at("state"));
  profile.gpu_problem = bytes_of(gpu.at("problem"));
  profile.gpu_losses = {gpu.at("dropped"), gpu.at("invalid"), gpu.at("unmatched")};
  profile.mismatched_ends = file.at("mismatched_ends");
  profile.first_mismatch = bytes_of(file.at("first_mismatch"));

  const Json& rows = file.at("rows");
  profile.rows[0] = read_row(rows.at(0));
  for (std::size_t index = 1; index < rows.size(); ++index) {
    if (profile.rows.emplace_back(read_row(rows[index])).parent >= index) {
      throw std::runtime_error(fmt::format("row {} does not follow its parent", index));
    }
  }
  return profile;
}

}  // namespace

std::string sonde_profile(const Profile& profile, const Layout& /*layout*/) {
  Json file{{"format", format_name},
            {"version", format_version},
            {"metadata", Json::object()},
            {"gpu",
             {{"state", name_of(gpu_states, profile.gpu_state)},
              {"problem", escape_invalid_utf8(profile.gpu_problem)},
              {"dropped", profile.gpu_losses.dropped},
              {"invalid", profile.gpu_losses.invalid},
              {"unmatched", profile.gpu_losses.unmatched}}},
            {"mismatched_ends", profile.mismatched_ends},
            {"first_mismatch", escape_invalid_utf8(profile.first_mismatch)}};
  for (const auto& [key, value] : profile.metadata) {
    file["metadata"][escape_invalid_utf8(key)] = escape_invalid_utf8(value);
  }
  for (const Row& row : profile.rows) file["rows"].push_back(write_row(row));
  return file.dump() + '\n';
}

Profile read_sonde_profile(std::string_view text) {
  try {
    return read_profile(Json::parse(text));
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("not a usable {}: {}", format_name, error.what()));
  }
}

}  // namespace sonde::output
