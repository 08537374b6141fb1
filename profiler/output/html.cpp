// The page's data, which html/main.js describes, between its markup and its scripts.
#include "output/html.hpp"

#include <utility>

#include "analysis/advice/advice.hpp"
#include "analysis/roofline.hpp"
#include "html_parts.hpp"
#include "model/ceilings.hpp"
#include "model/lacks.hpp"
#include "model/names.hpp"
#include "output/json_text.hpp"
#include "output/notes.hpp"

namespace sonde::output {
namespace {

namespace names = model::names;
using model::FrameKind;
using model::RankStats;
using Ranks = std::span<const Profile>;

std::string text(std::string_view bytes) { return json_string(bytes, true); }
std::string number(auto value) { return json_number(static_cast<double>(value)); }

void append_rows(const Summary& summary, std::string& page) {
  for (PathId path = 0; path < summary.tree.size(); ++path) {
    const model::Frame frame = summary.tree[path];
    append(separated(page), "[{},{},{}", summary.tree.parent(path), text(frame.name),
           text(kind_name(frame)));
    const auto put = [&](MetricId metric, auto pick) {
      const auto stats = summary.find(path, metric);
      separated(page) += stats && stats->ranks > 0 ? number(std::invoke(pick, *stats)) : "null";
    };
    put("time", &RankStats::mean);
    put("own_time", &RankStats::mean);
    put("gpu_time", &RankStats::mean);
    put("visits", &RankStats::sum);
    put("time", &RankStats::min);
    put("time", &RankStats::max);
    put("time", &RankStats::max_rank);
    page += ']';
  }
}

/// Every metric that the rows do not have already.
void append_metrics(const Summary& summary, const model::MetricNames& asked, std::string& page) {
  for (const MetricId id : summary.metrics.ids()) {
    const model::Metric& metric = summary.metrics[id];
    const bool is_missed = !summary.has(id) && asked.names.contains(metric.name);
    if (metric.title.empty() || id == "visits" || id == "gpu_time" ||
        !(summary.has(id) || is_missed))
      continue;
    append(separated(page), R"({{"title":{},"unit":{},"isShown":{},"isMissed":{},"values":[)",
           text(metric.title), text(metric.unit),
           metric.shown != model::Shown::on_request || asked.has(metric), is_missed);
    summary.for_each(id, [&](PathId path, const RankStats& stats) {
      const double value = metric.combine == model::Combine::min   ? stats.min
                           : metric.combine == model::Combine::max ? stats.max
                                                                   : stats.mean();
      separated(page)
          .append(std::to_string(path))
          .append(",")
          .append(stats.ranks > 0 ? number(value) : "null");
    });
    page += "]}";
  }
}

/// The paths of all ranks that `counts` accepts, by frame.
Summary by_frame(Ranks ranks, const std::function<bool(const Profile&, PathId)>& counts) {
  Summary all;
  for (const Profile& profile : ranks) {
    const Profile flat =
        analysis::group_by_frame(profile, std::bind_front(counts, std::cref(profile)));
    for (const MetricId metric : flat.measured()) {
      flat.column(metric).for_each([&](PathId path, model::Number value) {
        if (metric.is_builtin()) all.add(all.tree.add(root_path, flat.tree[path]), metric, value);
      });
    }
  }
  return all;
}

std::string paths_of(const Summary& summary, auto to_json) {
  std::string list = "[";
  for (PathId path = 1; path < summary.tree.size(); ++path)
    separated(list) += json_object(to_json(path, summary.tree[path]));
  return list + ']';
}

std::string findings_of(Ranks ranks, const Options& options, std::string& coverage) {
  const Summary summary = advice.merged(ranks, options);
  coverage = coverage_of(summary);
  std::vector<model::Finding> findings = analysis::findings_of(summary, options.advice.least_share);
  if (options.advice.max_findings > 0)
    findings.resize(std::min(findings.size(), options.advice.max_findings));
  return json_list(findings, [&](const model::Finding& one) {
    return json_object({{"rule", text(one.rule)},
                        {"region", text(one.region)},
                        {"evidence", text(evidence_of(one, summary))},
                        {"change", text(one.change)},
                        {"gain", number(one.gain_ns)}});
  });
}

std::string gpu_work_of(Ranks ranks) {
  const Summary all = by_frame(ranks, [](const Profile& profile, PathId path) {
    return is_gpu_work(profile.tree.kind(path));
  });
  const auto lacks = std::bind_front(model::lack::in, ranks[0].metadata);
  return paths_of(all, [&](PathId work, const model::Frame& frame) -> Members {
    const double count = all.sum(work, "launches");
    const bool lacks_count =
        lacks(frame.kind == FrameKind::kernel ? model::lack::launches : model::lack::calls);
    return {
        {"kind", text(kind_name(frame))},
        {"name", text(frame.name)},
        {"direction", text(names::of(names::directions, frame.direction))},
        {"pageable", frame.has(model::role::pageable) ? "true" : "false"},
        {"count", lacks_count ? "null" : number(count)},
        {"time", all.sum(work, "untimed") < count ? number(all.sum(work, "gpu_time")) : "null"},
        {"bytes", lacks(model::lack::copied_bytes) ? "null" : number(all.sum(work, "gpu_bytes"))}};
  });
}

std::string functions_of(Ranks ranks) {
  const Summary all = by_frame(
      ranks, [](const Profile& profile, PathId path) { return profile.has(path, "samples"); });
  return paths_of(all, [&](PathId function, const model::Frame& frame) -> Members {
    return {{"name", text(frame.title())},
            {"module", text(frame.location.module)},
            {"count", number(all.sum(function, "samples"))},
            {"time", number(all.sum(function, "sample_time"))}};
  });
}

std::string points_of(const Summary& summary) {
  return paths_of(summary, [&](PathId path, const model::Frame& frame) -> Members {
    const analysis::RoofPoint point = analysis::point_of(summary, path);
    return {{"name", text(frame.name)},
            {"device", text(frame.source)},
            {"time", point.seconds ? number(1e9 * *point.seconds) : "null"},
            {"bytes", number(1e9 * point.gigabytes)},
            {"flops", number(1e9 * point.gigaflops)},
            {"share", point.share ? number(*point.share) : "null"},
            {"bound", text(point.bound)}};
  });
}

std::string roof_of(const model::Metadata& metadata, const char* device) {
  const model::Roof roof = model::Roof::in(metadata, device);
  return json_object(
      {{"memory", number(roof.memory)}, {"fp32", number(roof.fp32)}, {"fp64", number(roof.fp64)}});
}

std::string balance_of(Ranks ranks) {
  return json_list(ranks, [](const Profile& profile) {
    std::uint64_t in_mpi = 0;
    bool knows_mpi = false;
    for (const PathId row : profile.tree.rows()) {
      if (!profile.tree[row].is_mpi_call()) continue;
      knows_mpi = true;
      if (!profile.tree[profile.tree.parent(row)].is_mpi_call()) in_mpi += profile.wall_ns(row);
    }
    const std::uint64_t wall = profile.wall_ns(root_path);
    return json_list({number(profile.rank), number(wall - std::min(in_mpi, wall)),
                      knows_mpi ? number(std::min(in_mpi, wall)) : "null"});
  });
}

std::string traffic_of(Ranks ranks) {
  model::Traffic all;
  for (const Profile& profile : ranks) model::add_to(all, profile.traffic);
  return json_list(all, [](const auto& pair) {
    return json_list({number(pair.first.first), number(pair.first.second),
                      number(pair.second.bytes), number(pair.second.count)});
  });
}

void append_run(const Run& run, const Options& options, std::string& page) {
  const Summary summary = runtime_report.merged(run.ranks, {});
  Members metadata;
  for (const auto& [key, value] : summary.metadata) metadata.emplace_back(key, text(value));
  std::vector<std::string> remarks = notes(summary);
  if (summary.metadata.contains(names::notes_key))
    remarks.push_back(summary.metadata.at(names::notes_key));
  std::string coverage;
  const std::string findings = findings_of(run.ranks, options, coverage);
  const Summary points = roofline.merged(run.ranks, options);
  separated(page) +=
      json_object({{"title", text(run.title)},
                   {"metadata", json_object(metadata)},
                   {"notes", json_list(remarks, text)},
                   {"findings", findings},
                   {"coverage", text(coverage)},
                   {"functions", functions_of(run.ranks)},
                   {"gpuWork", gpu_work_of(run.ranks)},
                   {"points", points_of(points)},
                   {"roofNotes", json_list(roofline_notes(points), text)},
                   {"roofs", json_object({{"CPU", roof_of(summary.metadata, "cpu")},
                                          {"GPU", roof_of(summary.metadata, "gpu")}})},
                   {"balance", balance_of(run.ranks)},
                   {"traffic", traffic_of(run.ranks)}});
  page.reserve(page.size() + room_for(summary.tree.size(), 200));
  page.back() = ',';  // the long lists are not copied
  append_rows(summary, page += R"("rows":[)");
  append_metrics(summary, options.metrics, page += R"(],"metrics":[)");
  page += "]}";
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
  return json_object({{"names", json_list(timeline.names, text)},
                      {"tracks", json_list(tracks)},
                      {"leftOut", number(timeline.left_out)}});
}

}  // namespace

std::string html_page(std::span<const Run> runs, const analysis::Timeline& timeline,
                      const Options& options) {
  std::string page = parts::markup;
  const auto fill = [&](std::string_view mark, std::string_view content) {
    page.replace(page.find(mark), mark.size(), content);
  };
  fill("/* style */", parts::style);
  fill("/* scripts */", parts::scripts);
  constexpr std::string_view mark = "/* data */";
  const std::string rest = page.substr(page.find(mark) + mark.size());
  page.replace(page.find(mark), page.npos, R"({"runs":[)");
  for (const Run& run : runs) append_run(run, options, page);
  page.append(R"(],"timeline":)").append(data_of(timeline)).append("}").append(rest);
  return page;
}

const FileWriter html_report{[](Ranks ranks, const Options& options) {
  const Run run{"", ranks};
  return html_page({&run, 1}, {}, options);
}};

}  // namespace sonde::output
