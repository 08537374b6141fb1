// kernel-report: each kernel, wherever it was launched, and the copies.
#include <fmt/format.h>

#include "output/kernel_data.hpp"
#include "output/kernel_insides.hpp"
#include "output/page.hpp"
#include "support/function_names.hpp"

namespace sonde::output {
namespace {

namespace launch = model::launch;
using analysis::Kernel;
using analysis::KernelTable;
using analysis::Launches;
using analysis::Spread;
using support::printable;

constexpr double default_min_share = 0.01;
constexpr std::size_t rows_kept_by_default = 10;
constexpr const char* unknown = "n/a";

std::string figure(std::optional<double> value, double unit = 1, int decimals = 0) {
  return value ? with_decimals(*value / unit, decimals) : unknown;
}

/// `256`, or `64..256`.
std::string range(const std::optional<Spread>& spread, int decimals = 0) {
  if (!spread) return unknown;
  const std::string most = figure(spread->most, 1, decimals);
  return spread->varies() ? figure(spread->least, 1, decimals) + ".." + most : most;
}

/// `32x8`, without the last dimensions if they are 1.
template <launch::Figure x>
std::string dimensions(const Launches& all) {
  const auto is_one = [&](std::size_t axis) {
    return all.figures[x + axis].value_or(Spread{}).most <= 1;
  };
  std::string text = range(all.figures[x]);
  if (!is_one(1) || !is_one(2)) text += 'x' + range(all.figures[x + 1]);
  return is_one(2) ? text : text + 'x' + range(all.figures[x + 2]);
}

template <double Spread::*end>
std::string microseconds(const Launches& all) {
  const auto& ns = all.figures[launch::ns];
  return ns ? figure(*ns.*end, 1e3, 1) : unknown;
}

std::string shared_bytes(const Launches& all) {
  const auto& fixed = all.figures[launch::static_shared];
  const auto& dynamic = all.figures[launch::dynamic_shared];
  if (!fixed || !dynamic) return unknown;
  return range(Spread{fixed->least + dynamic->least, fixed->most + dynamic->most});
}

std::string limits(const Launches& all) {
  std::string text;
  for (const std::string_view limit : all.limits)
    text.append(text.empty() ? "" : "+").append(limit.substr(0, limit.find('_')));
  return text.empty() ? unknown : text;
}

struct KernelColumn {
  const char* title;
  std::string (*cell)(const Launches&);
  bool is_sum = false;  ///< so it means something for several kernels together
  bool is_text = false;
};

constexpr auto kernel_columns = std::to_array<KernelColumn>({
    {"Launches", [](const Launches& all) { return figure(all.count); }, true},
    {"Time", [](const Launches& all) { return figure(all.ns, 1e9, 6); }, true},
    {"Time %", [](const Launches& all) { return figure(all.share, 0.01, 1); }, true},
    {"Mean us", [](const Launches& all) { return figure(all.mean_ns, 1e3, 1); }, true},
    {"Min us", microseconds<&Spread::least>},
    {"Max us", microseconds<&Spread::most>},
    {"Grid", dimensions<launch::grid_x>},
    {"Block", dimensions<launch::block_x>},
    {"Regs", [](const Launches& all) { return range(all.figures[launch::registers]); }},
    {"Shared", shared_bytes},
    {"Local", [](const Launches& all) { return range(all.figures[launch::local]); }},
    {"Occ %", [](const Launches& all) { return range(all.figures[launch::occupancy], 1); }},
    {"Limit", limits, false, true},
});

/// Without the function where the kernel's name has it already.
std::string main_site(const Kernel& kernel) {
  if (kernel.sites.empty()) return unknown;
  model::Location site = kernel.sites[0].place.location();
  const std::string_view function = support::unqualified(site.function);
  if (site.line > 0 && kernel.name.find(std::string(function) + "::") != std::string::npos)
    site.function = "";
  const std::size_t others = kernel.sites.size() - 1;
  return others == 0 ? site.text() : fmt::format("{} (+{})", site.text(), others);
}

std::string site_text(const analysis::LaunchSite& site) {
  model::Location place = site.place.location();
  if (!site.callers.empty()) place.function = site.callers;
  return place.text();
}

std::string kernels_text(const KernelTable& table, const Options& options) {
  std::vector<Heading> headings{{"Kernel", true}};
  for (const KernelColumn& column : kernel_columns)
    headings.push_back({column.title, column.is_text});
  headings.push_back({"Launched at", true});
  // Names have been cut already, and the last column pushes no other aside.
  TextTable text(headings, std::string::npos);
  const auto add = [&](std::string_view name, const Launches& all, std::string_view site) {
    Line line{0, {printable(name)}};
    for (const KernelColumn& column : kernel_columns)
      line.cells.push_back(column.is_sum || !site.empty() ? column.cell(all) : "");
    line.cells.push_back(printable(site));
    text.add(line);
  };
  for (const Kernel& kernel : table.kernels) {
    if (kernel.is_folded || kernel.sites.empty() ||
        !(options.by.call_sites || options.by.call_paths)) {
      add(kernel.name, kernel, kernel.is_folded ? "" : main_site(kernel));
      continue;
    }
    const std::size_t count = kernel.sites.size();
    add(kernel.name, kernel,
        count == 1 ? site_text(kernel.sites[0]) : fmt::format("{} sites", count));
    if (count == 1) continue;
    for (const analysis::LaunchSite& site : kernel.sites) add(" |-", site, site_text(site));
  }
  return text.text();
}

std::string size_text(std::size_t size_class) {
  constexpr auto texts = std::to_array({"< 1 kB", "1-10 kB", "10-100 kB", "0.1-1 MB", "1-10 MB",
                                        "10-100 MB", "0.1-1 GB", ">= 1 GB"});
  static_assert(texts.size() == launch::size_classes.size());
  return texts.at(size_class);
}

std::string copies_text(const KernelTable& table) {
  constexpr std::size_t any_width = 80;
  TextTable text({{"Copy", true},
                  {"Memory", true},
                  {"Size"},
                  {"Copies"},
                  {"MB"},
                  {"Time"},
                  {"Time %"},
                  {"Mean us"},
                  {"GB/s"}},
                 any_width);
  for (const analysis::Copies& one : table.copies) {
    const model::Frame frame{.kind = model::FrameKind::copy, .direction = one.direction};
    text.add({0,
              {std::string(frame.title()), one.memory.empty() ? unknown : one.memory,
               one.size_class ? size_text(*one.size_class) : unknown, figure(one.count),
               figure(one.bytes, 1e6, 6), figure(one.ns, 1e9, 6), figure(one.share, 0.01, 1),
               figure(one.mean_ns, 1e3, 1), figure(one.bytes_per_ns, 1, 3)}});
  }
  return text.text();
}

std::string headline(const KernelTable& table, std::size_t kernels, const Summary& summary) {
  const auto seconds = [](const Launches& all) { return figure(all.ns, 1e9, 6); };
  std::string text =
      fmt::format("GPU time in seconds: {} in {} kernel{}, {} in copies, {} in memsets. ",
                  seconds(table.all_kernels), kernels, kernels == 1 ? "" : "s",
                  seconds(table.all_copies), seconds(table.memsets));
  const double wall_ns = summary.find(root_path, "time").value_or(model::RankStats{}).max;
  if (wall_ns > 0) text += fmt::format("The run took {:.6f}. ", wall_ns / 1e9);
  if (summary.ranks > 1) text += fmt::format("GPU times are sums over {} ranks. ", summary.ranks);
  text.back() = '\n';
  return text;
}

Summary tabulate(const Profile& profile, const Options& options) {
  using analysis::Callers;
  return summarise_kernels(profile, options.by.call_paths ? Callers::paths : Callers::sites,
                           options.skipped_callers);
}

std::string print(const Summary& summary, const Options& options) {
  KernelTable table = analysis::kernel_table(summary, options.layout.max_column_width);
  const std::size_t kernels = table.kernels.size();
  const std::optional<double> min_share = options.layout.min_share;
  if (min_share) analysis::fold_kernels(table, *min_share, 0);
  if (options.instead_of_text == Encoding::json) return kernels_as_json(table, summary, options);
  if (options.instead_of_text == Encoding::csv) return kernels_as_csv(table, summary, options);
  if (!min_share) analysis::fold_kernels(table, default_min_share, rows_kept_by_default);

  std::string text;
  if (summary.tree.size() > 1) text = headline(table, kernels, summary);
  if (kernels > 0) {
    text +=
        '\n' + kernels_text(table, options) +
        "Shared is bytes per block, Local bytes per thread, and Occ % the theoretical occupancy.";
    text += table.kernels.back().is_folded ? " min_share=0 lists all kernels.\n" : "\n";
  }
  text += insides_text(table, options);
  if (!table.copies.empty()) text += '\n' + copies_text(table);
  return page(
      summary, options, std::move(text),
      summary.caveats.has_failed(model::gpu_source) ? "" : "No kernel or copy was measured.");
}

}  // namespace

const TextWriter kernel_report{tabulate, print};

}  // namespace sonde::output
