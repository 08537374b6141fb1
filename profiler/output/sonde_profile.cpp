// Sonde's own format, which loses nothing. See docs/formats.md.
#include <bit>

#include "model/names.hpp"
#include "output/json_text.hpp"
#include "output/writers.hpp"

namespace sonde::output {
namespace {

namespace names = model::names;
using model::Profile;
using model::Row;
using std::to_string;

std::string pair_of(std::uint64_t first, std::uint64_t second) {
  return fmt::format("[{},{}]", first, second);
}

std::string name_of(const auto& all_names, auto value) {
  return json_string(names::of(all_names, value));
}

const char* source_name(model::Needs source) {
  return names::of(names::sources, std::countr_zero(source));
}

SortedMembers members_of(const model::Amounts& amounts) {
  SortedMembers json{{"count", to_string(amounts.count)}, {"bytes", to_string(amounts.bytes)}};
  if (!amounts.sizes.empty()) json["sizes"] = pair_of(amounts.sizes.least, amounts.sizes.most);
  return json;
}

std::string write_gpu_work(const model::GpuWork::value_type& work) {
  const auto& [activity, totals] = work;
  SortedMembers json{{"kind", name_of(names::gpu_kinds, activity.kind)},
                     {"kernel", json_string(activity.kernel)},
                     {"direction", name_of(names::directions, activity.direction)},
                     {"pageable", fmt::to_string(activity.pageable)},
                     {"count", to_string(totals.count)},
                     {"ns", to_string(totals.ns)},
                     {"bytes", to_string(totals.bytes)},
                     {"untimed", to_string(totals.untimed)}};
  for (std::size_t detail = 0; detail < names::gpu_details.size(); ++detail) {
    const std::uint64_t value = totals.*model::GpuTotals::details()[detail];
    if (value > 0) json[names::gpu_details[detail]] = to_string(value);
  }
  return json_sorted_object(json);
}

std::string write_samples(const std::pair<const model::Stack, model::Samples>& samples) {
  const auto& [stack, found] = samples;
  return fmt::format(R"({{"count":{},"frames":[{}],"ns":{},"thread":{}}})", found.count,
                     fmt::join(stack.frames, ","), found.ns, stack.thread);
}

std::string write_row(const Row& row) {
  SortedMembers json{
      {"name", json_string(row.name)},
      {"kind", name_of(names::row_kinds, row.kind)},
      {"parent", to_string(row.parent)},
      {"wall_ns", to_string(row.wall_ns())},
      {"thread_ns", to_string(row.thread_ns())},
      {"ns_by_thread",
       json_list(row.ns_by_thread, [](const auto& one) { return pair_of(one.first, one.second); })},
      {"visits", to_string(row.visits)}};
  if (row.iterations > 0) json["iterations"] = to_string(row.iterations);
  if (!row.visit_ns.empty()) json["visit_ns"] = pair_of(row.visit_ns.least, row.visit_ns.most);
  if (row.left_open) json["left_open"] = "true";
  if (row.gpu_busy_ns) json["gpu_busy_ns"] = to_string(*row.gpu_busy_ns);
  if (!row.gpu.empty()) json["gpu"] = json_list(row.gpu, write_gpu_work);
  SortedMembers uses;
  for (const auto& [use, amounts] : row.uses)
    uses[names::of(names::uses, use)] = json_sorted_object(members_of(amounts));
  if (!uses.empty()) json["uses"] = json_sorted_object(uses);
  SortedMembers tallies;
  for (const auto& [tally, sum] : row.tallies)
    tallies[names::of(names::tallies, tally)] = json_exact_number(sum);
  if (!tallies.empty()) json["tallies"] = json_sorted_object(tallies);
  if (!row.samples.empty()) json["samples"] = json_list(row.samples, write_samples);
  for (std::size_t memory = 0; memory < names::memories.size(); ++memory) {
    if (row.peaks[memory] > 0) json[names::memories[memory]] = to_string(row.peaks[memory]);
  }
  if (!row.blocks.empty()) {
    json["blocks"] = json_list(
        row.blocks, [](const model::Block& block) { return pair_of(block.iterations, block.ns); });
  }
  return json_sorted_object(json);
}

std::string write_omission(const model::Omissions::value_type& entry) {
  const auto& [omission, amount] = entry;
  SortedMembers json{{"what", json_string(omission.what)}, {"amount", json_exact_number(amount)}};
  if (omission.source != 0) json["source"] = json_string(source_name(omission.source));
  return json_sorted_object(json);
}

SortedMembers members_of(const model::Caveats& caveats) {
  SortedMembers gpu{{"state", name_of(names::gpu_states, caveats.gpu_state)},
                    {"problem", json_string(caveats.gpu_problem)},
                    {"dropped", to_string(caveats.gpu_losses.dropped)},
                    {"invalid", to_string(caveats.gpu_losses.invalid)},
                    {"unmatched", to_string(caveats.gpu_losses.unmatched)}};
  if (caveats.knows_gpu_gaps) gpu["knows_gaps"] = "true";
  SortedMembers json{{"gpu", json_sorted_object(gpu)},
                     {"mismatched_ends", to_string(caveats.mismatched_ends)},
                     {"first_mismatch", json_string(caveats.first_mismatch)}};
  SortedMembers unmeasured;
  for (const auto& [source, why] : caveats.unmeasured)
    unmeasured[source_name(source)] = json_string(why);
  if (!unmeasured.empty()) json["unmeasured"] = json_sorted_object(unmeasured);
  if (!caveats.omissions.empty()) json["omissions"] = json_list(caveats.omissions, write_omission);
  if (caveats.dropped_samples > 0) json["dropped_samples"] = to_string(caveats.dropped_samples);
  return json;
}

std::string write_traffic(const model::Traffic::value_type& traffic) {
  const auto& [ends, amounts] = traffic;
  SortedMembers json = members_of(amounts);
  json.insert({{"from", to_string(ends.first)}, {"to", to_string(ends.second)}});
  return json_sorted_object(json);
}

std::string write_frame(const model::Frame& frame) {
  return json_sorted_object(
      {{"function", json_string(frame.function)}, {"module", json_string(frame.module)}});
}

SortedMembers members_of(const Profile& profile) {
  SortedMembers json = members_of(profile.caveats);
  if (profile.job_size > 1)
    json.insert({{"rank", to_string(profile.rank)}, {"job_size", to_string(profile.job_size)}});
  SortedMembers metadata;
  for (const auto& [key, value] : profile.metadata) metadata[key] = json_string(value);
  json["metadata"] = json_sorted_object(metadata);
  if (!profile.traffic.empty()) json["traffic"] = json_list(profile.traffic, write_traffic);
  if (!profile.frames.empty()) json["frames"] = json_list(profile.frames, write_frame);
  json["rows"] = json_list(profile.rows, write_row);
  return json;
}

std::string write(std::span<const Profile> profiles, const Layout& /*layout*/) {
  if (profiles.size() == 1) {
    SortedMembers file = members_of(profiles[0]);
    file.insert({{"format", json_string(names::profile_format)},
                 {"version", to_string(names::profile_of_one)}});
    return json_sorted_object(file) + '\n';
  }
  std::string text = fmt::format(R"({{"format":"{}","version":{},"ranks":[)", names::profile_format,
                                 names::profile_of_many);
  for (const Profile& profile : profiles) {
    text += &profile == profiles.data() ? "\n" : ",\n";
    text += json_sorted_object(members_of(profile));
  }
  text += "]}\n";
  return text;
}

}  // namespace

const FileWriter sonde_profile{write};

}  // namespace sonde::output
