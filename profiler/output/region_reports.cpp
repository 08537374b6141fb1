// The trees of regions: runtime-report and cuda-activity-report.
#include "analysis/figures.hpp"
#include "output/kernel_name.hpp"
#include "output/page.hpp"

namespace sonde::output {
namespace {

using enum Figure;

Sheet tabulate(const model::Profile& profile, const Layout& layout) {
  using analysis::Kernels;
  Sheet sheet = analysis::figures_of(profile, layout.kernels ? Kernels::below : Kernels::none);
  if (layout.matrix) sheet.add_traffic(profile.traffic);
  return sheet;
}

std::optional<Figure> order_of(const Layout& layout) {
  return layout.order_by_time ? std::optional(time) : std::nullopt;
}

void append_spread(const Sheet& sheet, Figure figure, const std::string& suffix, Columns& columns) {
  columns.push_back(column("Min time/rank" + suffix, figure, Over::min));
  columns.push_back(column("Avg time/rank" + suffix, figure, Over::avg));
  columns.push_back(column("Max time/rank" + suffix, figure, Over::max));
  columns.push_back(percent("Time %" + suffix, figure, time, sheet.entries.data()));
}

std::string print_runtime(const Sheet& sheet, const Layout& layout) {
  const Entry* root = sheet.entries.data();
  Columns columns;
  if (sheet.ranks == 1) {
    columns = {column("Time (E)", own_time), column("Time (I)", time),
               percent("Time % (E)", own_time, time, root),
               percent("Time % (I)", time, time, root)};
  } else {
    append_spread(sheet, time, "", columns);
    if (layout.exclusive_time) append_spread(sheet, own_time, " (E)", columns);
  }
  append_ranks(sheet, time, columns);
  append_optional(sheet, layout, sheet.ranks > 1, columns);
  return page(sheet, layout, tree_table(sheet, layout, "Path", columns, order_of(layout)));
}

Columns cuda_columns(const Sheet& sheet, const Layout& layout) {
  Columns columns;
  for (const auto& [title, figure] : {std::pair{"Host Time", time}, {"GPU Time", gpu_time}}) {
    if (sheet.ranks == 1) {
      columns.push_back(column(title, figure));
    } else {
      columns.push_back(column(std::string("Min ") + title, figure, Over::min));
      columns.push_back(column(std::string("Avg ") + title, figure, Over::avg));
      columns.push_back(column(std::string("Max ") + title, figure, Over::max));
    }
  }
  columns.push_back({"GPU %", 2, [&sheet](const Entry& entry) {
                       const bool is_kernel = entry.role == model::Role::kernel;
                       const Entry* host = is_kernel ? &sheet.entries[entry.parent] : &entry;
                       return percent("", gpu_time, time, host).cell(entry);
                     }});
  append_ranks(sheet, time, columns);
  append_optional(sheet, layout, sheet.ranks > 1, columns);
  return columns;
}

/// A row with kernels is split into its name, its figures without the kernels, and each kernel.
std::string kernel_table(const Sheet& sheet, const Layout& layout, const Columns& columns) {
  std::vector<Line> lines;
  const auto append_part = [&](Entry entry, std::size_t depth, const std::string& kernel) {
    entry.left_open = false;
    Line& line = lines.emplace_back(line_of(entry, depth, columns, {kernel}));
    line.cells[0] = "|-";
    line.indent += 1;
  };
  const auto placed = analysis::depth_first(sheet, order_of(layout));
  for (auto here = placed.begin(); here != placed.end(); ++here) {
    const auto is_kernel = [&](auto at) {
      return at != placed.end() && sheet.entries[at->entry].role == model::Role::kernel;
    };
    Entry entry = sheet.entries[here->entry];
    if (is_kernel(here)) {
      append_part(entry, here->depth - 1, shorten_kernel_name(entry.name, layout.max_column_width));
    } else if (is_kernel(here + 1)) {
      lines.push_back(line_of(entry, here->depth, {}));
      entry.figures.erase(gpu_time);
      if (const auto* copies = entry.find(gpu_copy_time)) entry.figures[gpu_time] = *copies;
      append_part(entry, here->depth, "");
    } else {
      lines.push_back(line_of(entry, here->depth, columns, {""}));
    }
  }
  return format_table(headings_of({"Path", "Kernel"}, columns), std::move(lines),
                      layout.max_column_width);
}

std::string print_cuda(const Sheet& sheet, const Layout& layout) {
  const Columns columns = cuda_columns(sheet, layout);
  std::string text = layout.kernels ? kernel_table(sheet, layout, columns)
                                    : tree_table(sheet, layout, "Path", columns, order_of(layout));
  if (sheet.caveats.gpu_state == model::GpuState::measured) {
    text +=
        "GPU % is GPU time over host time; it passes 100 where the host does not wait for the "
        "GPU.\n";
  }
  return page(sheet, layout, text);
}

}  // namespace

const TextWriter runtime_report{tabulate, print_runtime};
const TextWriter cuda_activity_report{tabulate, print_cuda};

}  // namespace sonde::output
