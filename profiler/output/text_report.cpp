// The tree reports for people: runtime-report and cuda-activity-report.
#include <fmt/core.h>

#include "output/columns.hpp"
#include "output/kernel_name.hpp"
#include "output/notes.hpp"
#include "output/table.hpp"
#include "support/text.hpp"

namespace sonde::output {
namespace {

using analysis::PlacedRow;
using model::GpuActivity;
using model::GpuKind;
using model::Profile;

std::string show(const Cell& cell, int decimals) {
  if (cell.unavailable) return "n/a";
  return cell.value ? fmt::format("{:.{}f}", *cell.value, decimals) : "";
}

std::vector<PlacedRow> rows_in_order(const Profile& profile, const Layout& layout) {
  using analysis::Order;
  return analysis::depth_first(profile, layout.order_by_time ? Order::by_time : Order::as_visited);
}

std::vector<Heading> headings_of(const std::vector<Column>& columns) {
  std::vector<Heading> headings{{"Path", true}};
  for (const Column& column : columns) headings.push_back({column.title});
  return headings;
}

Line line_of(const Profile& profile, PlacedRow placed, const std::vector<Column>& columns) {
  const model::Row& row = profile.rows[placed.row];
  // Past this depth a number stands for the indent, which would make the text grow as its square.
  constexpr std::size_t deepest_indent = 40;
  const std::string depth = placed.depth > deepest_indent ? fmt::format("[{}] ", placed.depth) : "";
  Line line{2 * std::min(placed.depth, deepest_indent),
            {depth + support::printable(row.name) + (row.left_open ? " (open)" : "")}};
  for (const Column& column : columns) {
    line.cells.push_back(show(column.cell(placed.row), column.decimals));
  }
  return line;
}

std::string finish(const Profile& profile, const Layout& layout,
                   const std::vector<Heading>& headings, std::vector<Line> lines,
                   std::string_view legend = "") {
  std::string text;
  if (layout.metadata) {
    for (const auto& [key, value] : profile.metadata) {
      text += fmt::format("{:<24}: {}\n", support::printable(key), support::printable(value));
    }
    text += '\n';
  }
  text += format_table(headings, std::move(lines), layout.max_column_width);
  text += legend;
  if (profile.rows.size() == 1) text += "Note: No region was measured.\n";
  for (const std::string& note : notes(profile)) text += "Note: " + support::printable(note) + '\n';
  return text;
}

/// With show_kernels: the cells of a line are path, kernel, host time, GPU time, GPU %, the rest.
class KernelLines {
 public:
  KernelLines(const std::vector<Heading>& headings, std::size_t width) : width_(width) {
    for (std::size_t cell = 0; cell < headings.size(); ++cell) {
      const std::string& title = headings[cell].title;
      if (title == "Calls" || title == "Visits") count_cells_.push_back(cell);
    }
  }

  /// Appends a row's line, split into its name, its own figures and its kernels if it has any.
  void append(Line line, const model::GpuWork& work, std::uint64_t host_ns,
              std::vector<Line>& lines) const {
    line.cells.insert(line.cells.begin() + kernel_cell, "");
    std::vector<std::pair<GpuActivity, model::GpuTotals>> kernels;
    std::ranges::copy_if(work, std::back_inserter(kernels),
                         [](const auto& entry) { return entry.first.kind == GpuKind::kernel; });
    if (kernels.empty()) return lines.push_back(std::move(line));
    std::ranges::stable_sort(kernels, std::greater{}, [](const auto& k) { return k.second.ns; });

    lines.push_back({line.indent, {line.cells[0]}});
    line.indent += 1;
    line.cells[0] = "|-";
    set_gpu_cells(line, host_ns, analysis::total(work, [](const GpuActivity& activity) {
                    return activity.kind != GpuKind::kernel;
                  }));
    lines.push_back(line);
    for (const auto& [activity, totals] : kernels) {
      Line kernel{line.indent,
                  {"|-", support::printable(shorten_kernel_name(activity.kernel, width_))}};
      kernel.cells.resize(line.cells.size());
      set_gpu_cells(kernel, host_ns, totals);
      for (const std::size_t cell : count_cells_) kernel.cells[cell] = std::to_string(totals.count);
      lines.push_back(std::move(kernel));
    }
  }

  static constexpr int kernel_cell = 1;

 private:
  static void set_gpu_cells(Line& line, std::uint64_t host_ns, const model::GpuTotals& totals) {
    line.cells[kernel_cell + 2] = show(gpu_seconds(totals), 6);
    line.cells[kernel_cell + 3] = show(gpu_percent(totals, host_ns), 2);
  }

  std::size_t width_;
  std::vector<std::size_t> count_cells_;
};

}  // namespace

std::string runtime_report(const Profile& profile, const Layout& layout) {
  const Columns all(profile);
  std::vector<Column> columns{all.exclusive_time("Time (E)"), all.inclusive_time("Time (I)"),
                              all.exclusive_share("Time % (E)"), all.inclusive_share("Time % (I)")};
  all.append_optional(layout, columns);
  std::vector<Line> lines;
  for (const PlacedRow placed : rows_in_order(profile, layout)) {
    lines.push_back(line_of(profile, placed, columns));
  }
  return finish(profile, layout, headings_of(columns), std::move(lines));
}

std::string cuda_activity_report(const Profile& profile, const Layout& layout) {
  const Columns all(profile);
  std::vector<Column> columns{all.inclusive_time("Host Time"), all.inclusive_gpu_time("GPU Time"),
                              all.gpu_over_host("GPU %")};
  all.append_optional(layout, columns);
  std::vector<Heading> headings = headings_of(columns);
  if (layout.kernels)
    headings.insert(headings.begin() + KernelLines::kernel_cell, {"Kernel", true});

  const KernelLines kernel_lines(headings, layout.max_column_width);
  std::vector<Line> lines;
  for (const PlacedRow placed : rows_in_order(profile, layout)) {
    Line line = line_of(profile, placed, columns);
    if (layout.kernels) {
      kernel_lines.append(std::move(line), all.gpu_below(placed.row),
                          profile.rows[placed.row].wall_ns(), lines);
    } else {
      lines.push_back(std::move(line));
    }
  }
  const char* legend =
      "GPU % is GPU time over host time; it passes 100 where the host does not wait for the GPU.\n";
  return finish(profile, layout, headings, std::move(lines),
                profile.gpu_state == model::GpuState::measured ? legend : "");
}

}  // namespace sonde::output
