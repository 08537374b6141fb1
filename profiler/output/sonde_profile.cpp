// Sonde's own format, which loses nothing. See docs/formats.md.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <bit>

#include "model/names.hpp"
#include "output/writers.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

namespace names = model::names;
using Json = nlohmann::json;
using model::Profile;
using model::Row;
using support::escape_invalid_utf8;

Json write_amounts(const model::Amounts& amounts) {
  Json json{{"count", amounts.count}, {"bytes", amounts.bytes}};
  if (!amounts.sizes.empty()) json["sizes"] = {amounts.sizes.least, amounts.sizes.most};
  return json;
}

Json write_row(const Row& row) {
  Json json{{"name", escape_invalid_utf8(row.name)},
            {"kind", names::of(names::row_kinds, row.kind)},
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
    json["gpu"].push_back({{"kind", names::of(names::gpu_kinds, activity.kind)},
                           {"kernel", escape_invalid_utf8(activity.kernel)},
                           {"direction", names::of(names::directions, activity.direction)},
                           {"pageable", activity.pageable},
                           {"count", totals.count},
                           {"ns", totals.ns},
                           {"bytes", totals.bytes},
                           {"untimed", totals.untimed}});
    for (std::size_t detail = 0; detail < names::gpu_details.size(); ++detail) {
      const std::uint64_t value = totals.*model::GpuTotals::details()[detail];
      if (value > 0) json["gpu"].back()[names::gpu_details[detail]] = value;
    }
  }
  for (const auto& [use, amounts] : row.uses)
    json["uses"][names::of(names::uses, use)] = write_amounts(amounts);
  for (const auto& [tally, sum] : row.tallies)
    json["tallies"][names::of(names::tallies, tally)] = sum;
  for (const auto& [stack, found] : row.samples) {
    json["samples"].push_back({{"thread", stack.thread},
                               {"frames", stack.frames},
                               {"count", found.count},
                               {"ns", found.ns}});
  }
  for (std::size_t memory = 0; memory < names::memories.size(); ++memory) {
    if (row.peaks[memory] > 0) json[names::memories[memory]] = row.peaks[memory];
  }
  for (const model::Block& block : row.blocks)
    json["blocks"].push_back({block.iterations, block.ns});
  return json;
}

Json write_profile(const Profile& profile) {
  const model::Caveats& caveats = profile.caveats;
  Json json{{"metadata", Json::object()},
            {"gpu",
             {{"state", names::of(names::gpu_states, caveats.gpu_state)},
              {"problem", escape_invalid_utf8(caveats.gpu_problem)},
              {"dropped", caveats.gpu_losses.dropped},
              {"invalid", caveats.gpu_losses.invalid},
              {"unmatched", caveats.gpu_losses.unmatched}}},
            {"mismatched_ends", caveats.mismatched_ends},
            {"first_mismatch", escape_invalid_utf8(caveats.first_mismatch)}};
  if (caveats.knows_gpu_gaps) json["gpu"]["knows_gaps"] = true;
  if (profile.job_size > 1) json.update({{"rank", profile.rank}, {"job_size", profile.job_size}});
  for (const auto& [key, value] : profile.metadata) {
    json["metadata"][escape_invalid_utf8(key)] = escape_invalid_utf8(value);
  }
  for (const auto& [source, why] : caveats.unmeasured) {
    json["unmeasured"][names::of(names::sources, std::countr_zero(source))] =
        escape_invalid_utf8(why);
  }
  for (const auto& [omission, amount] : caveats.omissions) {
    Json& item = json["omissions"].emplace_back(
        Json{{"what", escape_invalid_utf8(omission.what)}, {"amount", amount}});
    if (omission.source != 0)
      item["source"] = names::of(names::sources, std::countr_zero(omission.source));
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

std::string write(std::span<const Profile> profiles, const Layout& /*layout*/) {
  if (profiles.size() == 1) {
    Json file = write_profile(profiles[0]);
    file.update({{"format", names::profile_format}, {"version", names::profile_of_one}});
    return file.dump() + '\n';
  }
  // Rank by rank, since JSON values take many times the memory of their text.
  std::string text = fmt::format(R"({{"format":"{}","version":{},"ranks":[)", names::profile_format,
                                 names::profile_of_many);
  for (const Profile& profile : profiles) {
    text += (&profile == profiles.data() ? "\n" : ",\n") + write_profile(profile).dump();
  }
  return text + "]}\n";
}

}  // namespace

const FileWriter sonde_profile{write};

}  // namespace sonde::output
