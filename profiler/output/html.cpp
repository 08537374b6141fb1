// The page's data, which html/main.js describes, between its markup and its scripts.
#include "output/html.hpp"

#include <utility>

#include "analysis/advice/advice.hpp"
#include "analysis/roofline.hpp"
#include "analysis/tree.hpp"
#include "html_parts.hpp"
#include "model/ceilings.hpp"
#include "model/lacks.hpp"
#include "model/names.hpp"
#include "output/json_text.hpp"
#include "output/notes.hpp"
#include "output/roofline_notes.hpp"

namespace sonde::output {
namespace {

namespace names = model::names;
using model::Figure;
using model::Profile;
using model::Sheet;
using Ranks = std::span<const Profile>;

std::string text(std::string_view bytes) { return json_string(bytes, true); }
std::string number(auto value) { return json_number(static_cast<double>(value)); }

template <class Items, class Convert>
std::string list_of(const Items& items, Convert convert) {
  std::vector<std::string> converted;
  converted.reserve(items.size());
  for (const auto& item : items) converted.push_back(convert(item));
  return json_list(converted);
}

std::string rows_of(const Sheet& sheet) {
  return list_of(sheet.entries, [](const model::Entry& entry) {
    const auto over_ranks = [&](Figure figure, auto pick) {
      const model::Spread* spread = entry.find(figure);
      return spread != nullptr && spread->ranks > 0 ? number(std::invoke(pick, *spread)) : "null";
    };
    const auto mean = [](const model::Spread& spread) { return spread.sum / spread.ranks; };
    return json_list({number(entry.parent), text(entry.name),
                      text(names::of(names::row_kinds, entry.kind)), over_ranks(Figure::time, mean),
                      over_ranks(Figure::own_time, mean), over_ranks(Figure::gpu_time, mean),
                      over_ranks(Figure::visits, &model::Spread::sum),
                      over_ranks(Figure::time, &model::Spread::min),
                      over_ranks(Figure::time, &model::Spread::max),
                      over_ranks(Figure::time, &model::Spread::max_rank)});
  });
}

std::string findings_of(Ranks ranks, const Layout& layout, std::string& coverage) {
  const Sheet sheet = advice.merged(ranks, layout);
  coverage = coverage_of(sheet);
  std::vector<model::Finding> findings = analysis::findings_of(sheet, layout.least_share);
  if (layout.max_findings > 0) findings.resize(std::min(findings.size(), layout.max_findings));
  return list_of(findings, [&](const model::Finding& one) {
    return json_object({{"rule", text(one.rule)},
                        {"region", text(one.region)},
                        {"evidence", text(evidence_of(one, sheet))},
                        {"change", text(one.change)},
                        {"gain", number(one.gain_ns)}});
  });
}

std::string gpu_work_of(Ranks ranks) {
  model::GpuWork all;
  for (const Profile& profile : ranks) {
    for (const model::Row& row : profile.rows) model::add_to(all, row.gpu);
  }
  const auto lacks = [&](std::string_view word) {
    return model::lack::in(ranks[0].metadata, word);
  };
  return list_of(all, [&](const auto& work) {
    const auto& [activity, totals] = work;
    const bool lacks_count =
        lacks(activity.kind == model::GpuKind::kernel ? model::lack::launches : model::lack::calls);
    return json_object(
        {{"kind", text(names::of(names::gpu_kinds, activity.kind))},
         {"name", text(activity.kernel)},
         {"direction", text(names::of(names::directions, activity.direction))},
         {"pageable", activity.pageable ? "true" : "false"},
         {"count", lacks_count ? "null" : number(totals.count)},
         {"time", totals.untimed < totals.count ? number(totals.ns) : "null"},
         {"bytes", lacks(model::lack::copied_bytes) ? "null" : number(totals.bytes)}});
  });
}

std::string points_of(const Sheet& sheet) {
  return list_of(std::span(sheet.entries).subspan(1), [](const model::Entry& entry) {
    const analysis::RoofPoint point = analysis::point_of(entry);
    return json_object({{"name", text(entry.name)},
                        {"device", text(entry.detail)},
                        {"time", point.seconds ? number(1e9 * *point.seconds) : "null"},
                        {"bytes", number(1e9 * point.gigabytes)},
                        {"flops", number(1e9 * point.gigaflops)},
                        {"share", point.share ? number(*point.share) : "null"},
                        {"bound", text(point.bound)}});
  });
}

std::string roof_of(const model::Metadata& metadata, const char* device) {
  const model::Roof roof = model::Roof::in(metadata, device);
  return json_object(
      {{"memory", number(roof.memory)}, {"fp32", number(roof.fp32)}, {"fp64", number(roof.fp64)}});
}

std::string balance_of(Ranks ranks) {
  return list_of(ranks, [](const Profile& profile) {
    std::uint64_t in_mpi = 0;
    for (const model::Row& row : profile.rows) {
      if (row.kind == model::RowKind::mpi && profile.rows[row.parent].kind != row.kind)
        in_mpi += row.wall_ns();
    }
    const bool knows_mpi =
        std::ranges::count(profile.rows, model::RowKind::mpi, &model::Row::kind) > 0;
    const std::uint64_t wall = profile.rows[0].wall_ns();
    return json_list({number(profile.rank), number(wall - std::min(in_mpi, wall)),
                      knows_mpi ? number(std::min(in_mpi, wall)) : "null"});
  });
}

std::string traffic_of(Ranks ranks) {
  model::Traffic all;
  for (const Profile& profile : ranks) model::add_to(all, profile.traffic);
  return list_of(all, [](const auto& pair) {
    return json_list({number(pair.first.first), number(pair.first.second),
                      number(pair.second.bytes), number(pair.second.count)});
  });
}

std::string data_of(const Run& run, const Layout& layout) {
  const Sheet sheet = runtime_report.merged(run.ranks, {});
  Members metadata;
  for (const auto& [key, value] : sheet.metadata) metadata.emplace_back(key, text(value));
  std::vector<std::string> remarks = notes(sheet);
  if (sheet.metadata.contains(names::notes_key))
    remarks.push_back(sheet.metadata.at(names::notes_key));
  std::string coverage;
  const std::string findings = findings_of(run.ranks, layout, coverage);
  const Sheet points = roofline.merged(run.ranks, layout);
  return json_object({{"title", text(run.title)},
                      {"metadata", json_object(metadata)},
                      {"notes", list_of(remarks, text)},
                      {"findings", findings},
                      {"coverage", text(coverage)},
                      {"rows", rows_of(sheet)},
                      {"gpuWork", gpu_work_of(run.ranks)},
                      {"points", points_of(points)},
                      {"roofNotes", list_of(roofline_notes(points), text)},
                      {"roofs", json_object({{"CPU", roof_of(sheet.metadata, "cpu")},
                                             {"GPU", roof_of(sheet.metadata, "gpu")}})},
                      {"balance", balance_of(run.ranks)},
                      {"traffic", traffic_of(run.ranks)}});
}

std::string data_of(const analysis::Timeline& timeline) {
  std::vector<std::string> slices(timeline.tracks.size());
  std::vector<std::int64_t> before(timeline.tracks.size());
  for (const auto& [begin_ns, ns, track, name] : timeline.slices) {
    slices[track] += fmt::format("{}{},{},{}", slices[track].empty() ? "" : ",",
                                 begin_ns - std::exchange(before[track], begin_ns), ns, name);
  }
  std::vector<std::string> tracks;
  for (std::size_t track = 0; track < slices.size(); ++track) {
    if (!slices[track].empty())
      tracks.push_back(json_object(
          {{"name", text(timeline.tracks[track])}, {"slices", '[' + slices[track] + ']'}}));
  }
  return json_object({{"names", list_of(timeline.names, text)},
                      {"tracks", json_list(tracks)},
                      {"leftOut", number(timeline.left_out)}});
}

}  // namespace

std::string html_page(std::span<const Run> runs, const analysis::Timeline& timeline,
                      const Layout& layout) {
  const std::string data =
      json_object({{"runs", list_of(runs, [&](const Run& run) { return data_of(run, layout); })},
                   {"timeline", data_of(timeline)}});
  std::string page = parts::markup;
  const auto fill = [&](std::string_view mark, std::string_view content) {
    page.replace(page.find(mark), mark.size(), content);
  };
  fill("/* style */", parts::style);
  fill("/* scripts */", parts::scripts);
  fill("/* data */", data);  // last, since it may hold any text
  return page;
}

const FileWriter html_report{[](Ranks ranks, const Layout& layout) {
  const Run run{"", {ranks.begin(), ranks.end()}};
  return html_page({&run, 1}, {}, layout);
}};

}  // namespace sonde::output
