#include "output/rank_table.hpp"

#include "analysis/figures.hpp"

namespace sonde::output {
namespace {

bool is_kernel(const Entry& entry) { return entry.role == model::Role::kernel; }

/// A kernel takes no host time.
Column host_column(const char* title, Figure figure) {
  return {title, 6, [plain = column(title, figure)](const Entry& entry) {
            return is_kernel(entry) ? Cell{0.0} : plain.cell(entry);
          }};
}

Column gpu_column() {
  return {"time (gpu)", 6, [](const Entry& entry) {
            return column("", is_kernel(entry) ? Figure::gpu_time : Figure::own_gpu_copy_time)
                .cell(entry);
          }};
}

}  // namespace

RankTable::RankTable(std::span<const model::Profile> profiles, const Layout& layout,
                     bool with_gpu) {
  const auto sheet_of = [&](const model::Profile& profile) {
    return analysis::figures_of(profile,
                                with_gpu ? analysis::Kernels::own : analysis::Kernels::none);
  };
  all = Sheet(profiles.front());
  all.ranks = 0;
  all.caveats = {};
  std::vector<std::vector<std::size_t>> places;
  for (const model::Profile& profile : profiles) places.push_back(all.merge(sheet_of(profile)));

  columns.push_back(host_column("time", Figure::own_time));
  if (with_gpu) columns.push_back(gpu_column());
  if (layout.inclusive_time) columns.push_back(host_column("time (inc)", Figure::time));
  append_optional(all, layout, false, columns);

  for (std::size_t index = 0; index < profiles.size(); ++index) {
    const Sheet sheet = sheet_of(profiles[index]);
    for (std::size_t entry = 1; entry < sheet.entries.size(); ++entry) {
      Record& record = records.emplace_back(Record{places[index][entry], sheet.rank, {}});
      for (const Column& one : columns)
        record.values.push_back(one.cell(sheet.entries[entry]).value);
    }
  }
}

}  // namespace sonde::output
