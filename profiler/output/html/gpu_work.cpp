// The kernels and copies, which devices.js describes.
#include "analysis/kernels.hpp"
#include "model/names.hpp"
#include "output/html/data.hpp"
#include "output/kernel_insides.hpp"

namespace sonde::output::html {
namespace {

namespace launch = model::launch;

std::string known(std::optional<double> value) { return value ? number(*value) : "null"; }

Members sums_of(std::string_view kind, const analysis::Launches& all) {
  return {{"kind", text(kind)},
          {"count", known(all.count)},
          {"time", known(all.ns)},
          {"mean", known(all.mean_ns)},
          {"share", known(all.share)}};
}

std::string inside_of(const analysis::Kernel& kernel) {
  const auto figure = [&](const UnitColumn& column) {
    return json_list({text(column.title), known(column.value(kernel)), number(column.decimals)});
  };
  const auto stall = [](const StallShare& one) {
    return json_list({text(one.words.name), text(one.words.meaning), number(one.percent / 100)});
  };
  const auto line = [](const StalledLine& one) {
    return json_list({place_of({.file = one.line.file, .line = one.line.number}), text(one.stall),
                      number(one.percent / 100)});
  };
  return json_object({{"bound", text(bound_of(kernel))},
                      {"figures", json_list(unit_columns(), figure)},
                      {"stalls", json_list(stalls_of(kernel), stall)},
                      {"lines", json_list(stalled_lines_of(kernel, false), line)}});
}

std::string data_of(const analysis::Kernel& kernel) {
  Members members = sums_of("kernel", kernel);
  const auto site_of = [](const analysis::LaunchSite& site) {
    return place_of(site.place.location());
  };
  members.insert(members.end(), {{"name", text(kernel.name)},
                                 {"full", text(kernel.full_name)},
                                 {"meanOccupancy", known(kernel.occupancy)},
                                 {"limits", json_list(kernel.limits, text)},
                                 {"sites", json_list(kernel.sites, site_of)}});
  if (kernel.load) members.emplace_back("inside", inside_of(kernel));
  for (std::size_t figure = 0; figure < launch::figure_count; ++figure) {
    if (const auto& spread = kernel.figures.at(figure))
      members.emplace_back(launch::figure_names.at(figure),
                           json_list({number(spread->least), number(spread->most)}));
  }
  return json_object(members);
}

std::string data_of(const analysis::Copies& copies) {
  Members members = sums_of("memcpy", copies);
  const auto bound = [&](std::size_t step) {
    const std::size_t index = copies.size_class.value_or(launch::size_classes.size()) + step;
    return index < launch::size_classes.size() ? number(launch::size_classes.at(index)) : "null";
  };
  members.insert(members.end(),
                 {{"direction", text(model::names::of(model::names::directions, copies.direction))},
                  {"memory", text(copies.memory)},
                  {"sizes", json_list({bound(0), bound(1)})},
                  {"bytes", known(copies.bytes)},
                  {"rate", known(copies.bytes_per_ns)}});
  return json_object(members);
}

/// The table has no bytes for them.
std::string memsets_of(const analysis::Launches& memsets, Ranks ranks) {
  double bytes = 0;
  for (const Profile& profile : ranks) {
    profile.column("gpu_bytes").for_each([&](PathId work, model::Number more) {
      if (profile.tree.kind(work) == model::FrameKind::memset) bytes += static_cast<double>(more);
    });
  }
  Members members = sums_of("memset", memsets);
  members.emplace_back("bytes", bytes > 0 ? number(bytes) : "null");
  return json_object(members);
}

}  // namespace

std::string gpu_work_of(Ranks ranks, const Options& options) {
  const auto has_none = [](const Profile& profile) { return profile.column("launches").empty(); };
  if (std::ranges::all_of(ranks, has_none)) return "[]";
  const analysis::KernelTable table = analysis::kernel_table(ranks, options.skipped_callers);
  std::string list = "[";
  for (const analysis::Kernel& kernel : table.kernels) separated(list) += data_of(kernel);
  for (const analysis::Copies& copies : table.copies) separated(list) += data_of(copies);
  if (table.memsets.ranks > 0) separated(list) += memsets_of(table.memsets, ranks);
  return list + ']';
}

}  // namespace sonde::output::html
