// The page's data, which html/main.js describes, between its markup and its scripts.
#include "output/html.hpp"

#include "analysis/advice/advice.hpp"
#include "analysis/roofline.hpp"
#include "html_parts.hpp"
#include "model/ceilings.hpp"
#include "model/names.hpp"
#include "output/html/data.hpp"
#include "output/notes.hpp"

namespace sonde::output {
namespace {

namespace names = model::names;
using analysis::Callers;
using model::RankStats;
using namespace html;

/// What a text report makes of that view of the ranks.
Summary merged(const TextWriter& writer, Ranks ranks, Callers shown, const Options& options) {
  std::optional<Summary> all;
  for_each_view(ranks, shown, options, [&](const Profile& view) {
    if (all) {
      all->merge(writer.tabulate(view, options));
    } else {
      all = writer.tabulate(view, options);
    }
  });
  return std::move(*all);
}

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
    if (frame.location.is_call_site()) separated(page) += place_of(frame.location);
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

struct Advice {
  std::vector<model::Finding> findings;
  std::string coverage;
};

Advice advice_of(const Run& run, const Options& options) {
  Summary summary = advice.merged(run.ranks, options);
  summary.waits = run.waits;
  std::vector<model::Finding> findings = analysis::findings_of(summary, options.advice.least_share);
  if (options.advice.max_findings > 0)
    findings.resize(std::min(findings.size(), options.advice.max_findings));
  for (model::Finding& one : findings) one.evidence = evidence_of(one, summary);
  return {std::move(findings), coverage_of(summary)};
}

std::string finding_of(const model::Finding& one) {
  return json_object({{"rule", text(one.rule)},
                      {"region", text(one.region)},
                      {"place", place_of(one.place.location())},
                      {"kernel", text(one.place.kernel)},
                      {"evidence", text(one.evidence)},
                      {"change", text(one.change)},
                      {"gain", number(one.gain_ns)},
                      {"atMost", one.at_most_ns ? number(*one.at_most_ns) : "null"}});
}

std::string points_of(const Summary& summary) {
  std::string list = "[";
  for (PathId path = 1; path < summary.tree.size(); ++path) {
    const analysis::RoofPoint point = analysis::point_of(summary, path);
    separated(list) += json_object({{"name", text(summary.tree[path].name)},
                                    {"device", text(summary.tree[path].source)},
                                    {"time", point.seconds ? number(1e9 * *point.seconds) : "null"},
                                    {"bytes", number(1e9 * point.gigabytes)},
                                    {"flops", number(1e9 * point.gigaflops)},
                                    {"share", point.share ? number(*point.share) : "null"},
                                    {"bound", text(point.bound)}});
  }
  return list + ']';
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
      if (!profile.tree[analysis::enclosing_row(profile.tree, row)].is_mpi_call())
        in_mpi += profile.wall_ns(row);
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

/// The views of a report have this hint already, and saved profiles do not.
void add_missing_lines(Ranks ranks, model::Caveats& caveats) {
  for (const Profile& profile : ranks) {
    if (caveats.has_failed("lines")) return;
    if (std::string hint = analysis::missing_lines(profile); !hint.empty())
      caveats["lines"] = {model::SourceStatus::absent, std::move(hint)};
  }
}

void append_run(const Run& run, const Options& options, std::string& page) {
  Summary summary = merged(runtime_report, run.ranks, Callers::sites,
                           {.skipped_callers = options.skipped_callers});
  add_missing_lines(run.ranks, summary.caveats);
  Members metadata;
  for (const auto& [key, value] : summary.metadata) metadata.emplace_back(key, text(value));
  std::vector<std::string> remarks = notes(summary);
  if (summary.metadata.contains(names::notes_key))
    remarks.push_back(summary.metadata.at(names::notes_key));
  const auto [findings, coverage] = advice_of(run, options);
  const Summary points = merged(roofline, run.ranks, Callers::none, options);
  separated(page) +=
      json_object({{"title", text(run.title)},
                   {"metadata", json_object(metadata)},
                   {"notes", json_list(remarks, text)},
                   {"findings", json_list(findings, finding_of)},
                   {"source", source_of(run.ranks, findings, options)},
                   {"coverage", text(coverage)},
                   {"functions", functions_of(run.ranks)},
                   {"gpuWork", gpu_work_of(run.ranks, options)},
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
  append_stacks(run.ranks, summary.tree, options, page += R"(],"stacks":)");
  page += '}';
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
  page.append(R"(],"timeline":)").append(timeline_of(timeline)).append("}").append(rest);
  return page;
}

const FileWriter html_report{[](Ranks ranks, const Options& options) {
  const Run run{"", ranks};
  return html_page({&run, 1}, {}, options);
}};

}  // namespace sonde::output
