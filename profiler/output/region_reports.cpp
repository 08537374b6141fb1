// The trees of regions: runtime-report and cuda-activity-report.
#include "analysis/kernel_names.hpp"
#include "analysis/tree.hpp"
#include "output/page.hpp"
#include "output/short_tables.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

Summary tabulate(const Profile& profile, const Options& options) {
  using analysis::Kernels;
  Summary summary = summarise(profile, options.by.kernels ? Kernels::below : Kernels::none);
  if (options.by.rank_pairs) summary.add_traffic(profile.traffic);
  return summary;
}

std::optional<MetricId> order_of(const Options& options) {
  return options.layout.order_by_time ? std::optional(MetricId("time")) : std::nullopt;
}

void append_spread(MetricId metric, const std::string& title, Columns& columns) {
  columns.push_back(column("Min " + title, metric, Over::min));
  columns.push_back(column("Avg " + title, metric, Over::avg));
  columns.push_back(column("Max " + title, metric, Over::max));
}

/// The root has no line, so these would not show in a program without regions, or outside them.
std::string whole_run_notes(const Summary& summary, const Columns& columns) {
  std::string text;
  for (const Column& one : columns) {
    const MetricId id = one.metric.value_or(MetricId("time"));
    const model::Metric& metric = summary.metrics[id];
    if (metric.shown == model::Shown::on_request || metric.source.empty()) continue;
    if (const auto value = one.cell({summary, root_path}).value;
        value && (!id.is_builtin() || summary.tree.size() == 1))
      text += "Note: " + support::printable(one.title) +
              " of the whole run: " + with_decimals(*value, one.decimals) + ".\n";
  }
  return text;
}

std::string print_runtime(const Summary& summary, const Options& options) {
  Columns columns;
  if (summary.ranks == 1) {
    columns = {column("Time (E)", "own_time"), column("Time (I)", "time"),
               percent("Time % (E)", "own_time", "time", root_path),
               percent("Time % (I)", "time", "time", root_path)};
  } else {
    append_spread("time", "time/rank", columns);
    columns.push_back(percent("Time %", "time", "time", root_path));
    if (options.metrics.has(summary.metrics["own_time"])) {
      append_spread("own_time", "time/rank (E)", columns);
      columns.push_back(percent("Time % (E)", "own_time", "time", root_path));
    }
  }
  append_ranks(summary, columns);
  append_optional(summary, options.metrics, summary.ranks > 1, columns);
  return page(summary, options,
              tree_table(summary, options, "Path", columns, order_of(options)) +
                  whole_run_notes(summary, columns));
}

Columns gpu_columns(const Summary& summary, const Options& options) {
  Columns columns;
  if (summary.ranks == 1) {
    columns = {column("Host Time", "time"), column("GPU Time", "gpu_time")};
  } else {
    append_spread("time", "Host Time", columns);
    append_spread("gpu_time", "GPU Time", columns);
  }
  columns.push_back({"GPU %", 2, [](const Row& row) {
                       const model::CallTree& tree = row.summary.tree;
                       const PathId host =
                           is_row(tree.kind(row.path)) ? row.path : tree.parent(row.path);
                       return percent("", "gpu_time", "time", host).cell(row);
                     }});
  append_ranks(summary, columns);
  append_optional(summary, options.metrics, summary.ranks > 1, columns);
  return columns;
}

/// A row with kernels is split into its name, its figures without the kernels, and each kernel.
std::string kernel_table(const Summary& summary, const Options& options, const Columns& columns,
                         std::optional<MetricId> by) {
  const analysis::KernelNames kernels(summary.tree.frames(), options.layout.max_column_width);
  const bool has_sites = has_call_sites(summary);
  TextTable table =
      table_of({"Path", has_sites ? "Call site or kernel" : "Kernel"}, columns, options.layout);
  const auto add_part = [&](const Row& row, std::size_t depth, const std::string& kernel) {
    Line line = line_of("", row, depth, columns, {kernel});
    line.cells[0] = "|-";
    line.indent += 1;
    table.add(line);
  };
  const auto placed = analysis::depth_first(summary, by);
  for (auto here = placed.begin(); here != placed.end(); ++here) {
    const auto is_kernel = [&](auto at) {
      return at != placed.end() && !is_row(summary.tree.kind(at->path));
    };
    const auto [path, depth] = *here;
    const std::string name = name_of(summary, path);
    const std::string site = summary.tree[path].location.text();
    if (is_kernel(here)) {
      add_part({summary, path}, depth - 1, kernels.fitted(summary.tree[path]));
    } else if (is_kernel(here + 1)) {
      table.add(line_of(name, {summary, path}, depth, {}, {site}));
      add_part({summary, path, true}, depth, "");
    } else {
      table.add(line_of(name, {summary, path}, depth, columns, {site}));
    }
  }
  return table.text();
}

std::string print_gpu(const Summary& summary, const Options& options) {
  const Columns columns = gpu_columns(summary, options);
  const auto with_kernels = [&](const Summary& shown, std::optional<MetricId> by) {
    return kernel_table(shown, options, columns, by);
  };
  std::string text =
      options.by.kernels
          ? with_min_share(summary, options.layout, columns, order_of(options), with_kernels)
          : tree_table(summary, options, "Path", columns, order_of(options));
  if (summary.caveats.has_gpu_times()) {
    text +=
        "GPU % is GPU time over host time; it passes 100 where the host does not wait for the "
        "GPU.\n";
  }
  return page(summary, options, std::move(text) + whole_run_notes(summary, columns));
}

}  // namespace

const TextWriter runtime_report{tabulate, print_runtime};
const TextWriter gpu_activity_report{tabulate, print_gpu};

}  // namespace sonde::output
