#include "analysis/figures.hpp"

#include "analysis/tree.hpp"
#include "model/lacks.hpp"

namespace sonde::analysis {
namespace {

using model::Direction;
using model::Figure;
using model::GpuActivity;
using model::GpuKind;
using model::Row;
using model::Sheet;
using model::Use;

void add_unless_zero(Sheet& sheet, std::size_t entry, Figure figure, std::uint64_t value) {
  if (value > 0) sheet.add(entry, figure, value);
}

void mark_unavailable(Sheet& sheet, std::size_t entry, Figure figure) {
  sheet.entries[entry].figures[figure] = {};
}

void add_gpu_time(Sheet& sheet, std::size_t entry, Figure figure, const model::GpuTotals& totals) {
  if (totals.count == 0) return;
  if (totals.untimed == totals.count) return mark_unavailable(sheet, entry, figure);
  sheet.add(entry, figure, totals.ns);
}

void add_host(const Row& row, Sheet& sheet, std::size_t entry) {
  sheet.add(entry, Figure::time, row.wall_ns());
  sheet.add(entry, Figure::thread_time, row.thread_ns());
  sheet.add(entry, Figure::threads, row.ns_by_thread.size());
  add_unless_zero(sheet, entry, Figure::visits, row.visits);
  add_unless_zero(sheet, entry, Figure::iterations, row.iterations);
  if (!row.visit_ns.empty()) {
    sheet.add(entry, Figure::shortest_visit, row.visit_ns.least);
    sheet.add(entry, Figure::longest_visit, row.visit_ns.most);
  }
  add_messages(row.uses, sheet, entry);
  for (const auto& [use, figure] : {std::pair{Use::copied, Figure::copied},
                                    {Use::allocated, Figure::allocated},
                                    {Use::freed, Figure::freed}}) {
    if (row.uses.contains(use)) sheet.add(entry, figure, row.uses.at(use).bytes);
  }
}

void add_gpu(const Row& row, const model::GpuWork& below, Sheet& sheet, std::size_t entry) {
  if (sheet.caveats.gpu_state != model::GpuState::measured) {
    for (const Figure figure : {Figure::gpu_time, Figure::own_gpu_time, Figure::gpu_busy,
                                Figure::to_device, Figure::to_host, Figure::gpu_peak}) {
      mark_unavailable(sheet, entry, figure);
    }
    return;
  }
  if (below.empty()) return;
  const auto is_no_kernel = [](const GpuActivity& work) { return work.kind != GpuKind::kernel; };
  add_gpu_time(sheet, entry, Figure::gpu_time, total(below));
  add_gpu_time(sheet, entry, Figure::own_gpu_time, total(row.gpu));
  add_gpu_time(sheet, entry, Figure::gpu_copy_time, total(below, is_no_kernel));
  add_gpu_time(sheet, entry, Figure::own_gpu_copy_time, total(row.gpu, is_no_kernel));
  mark_unavailable(sheet, entry, Figure::gpu_busy);
  if (const auto busy = busy_ns(row, total(below))) sheet.add(entry, Figure::gpu_busy, *busy);
  for (const auto& [work, totals] : row.gpu) {
    if (work.direction == Direction::to_device) sheet.add(entry, Figure::to_device, totals.bytes);
    if (work.direction == Direction::to_host) sheet.add(entry, Figure::to_host, totals.bytes);
    if (work.direction == Direction::on_device) sheet.add(entry, Figure::on_device, totals.bytes);
  }
}

void add_peaks(const model::Profile& profile, Sheet& sheet) {
  std::vector<model::Peaks> peaks(profile.rows.size());
  for (std::size_t row = peaks.size(); row-- > 0;) {
    model::raise_to(peaks[row], profile.rows[row].peaks);
    model::raise_to(peaks[profile.rows[row].parent], peaks[row]);
    add_unless_zero(sheet, row, Figure::host_peak, peaks[row][model::host_memory]);
    add_unless_zero(sheet, row, Figure::gpu_peak, peaks[row][model::gpu_memory]);
  }
}

/// The meter is read ten times a second, which says little of a short region.
void add_energy(const model::Profile& profile, Sheet& sheet) {
  constexpr std::uint64_t shortest_ns = 500'000'000;
  std::vector<double> joules(profile.rows.size());
  for (std::size_t index = joules.size(); index-- > 1;) {
    const Row& row = profile.rows[index];
    joules[row.parent] += joules[index] += row.tally(model::Tally::gpu_joules);
    if (joules[index] > 0 && row.wall_ns() >= shortest_ns) {
      sheet.add(index, Figure::gpu_joules, joules[index]);
    } else if (joules[index] > 0 || profile.caveats.unmeasured.contains(model::need::gpu_energy)) {
      mark_unavailable(sheet, index, Figure::gpu_joules);
    }
  }
}

void mark_lacking_times(const model::Profile& profile, const std::vector<std::uint64_t>& exclusive,
                        Sheet& sheet) {
  if (!profile.metadata.contains(model::lack::key)) return;
  const bool lacks_own_times = model::lack::in(profile.metadata, model::lack::own_times);
  for (std::size_t index = 0; index < profile.rows.size(); ++index) {
    const Row& row = profile.rows[index];
    if (lacks_own_times && row.parent != 0 && exclusive[row.parent] == 0)
      mark_unavailable(sheet, row.parent, Figure::own_time);
    if (!row.ns_by_thread.empty()) continue;
    for (const Figure figure : {Figure::time, Figure::own_time, Figure::thread_time})
      mark_unavailable(sheet, index, figure);
  }
}

void add_kernels(const model::GpuWork& work, bool longest_first, Sheet& sheet, std::size_t row) {
  std::vector<std::pair<GpuActivity, model::GpuTotals>> kernels(work.begin(), work.end());
  std::erase_if(kernels, [](const auto& entry) {
    return entry.first.kind != GpuKind::kernel || entry.first.kernel.empty();
  });
  if (longest_first) {
    std::ranges::stable_sort(kernels, std::greater{}, [](const auto& k) { return k.second.ns; });
  }
  for (const auto& [activity, totals] : kernels) {
    const std::size_t entry = sheet.entries.size();
    sheet.entries.push_back({row, model::Role::kernel, {}, activity.kernel, "", false, {}});
    sheet.add(entry, Figure::visits, totals.count);
    add_gpu_time(sheet, entry, Figure::gpu_time, totals);
  }
}

}  // namespace

void add_messages(const std::map<Use, model::Amounts>& uses, Sheet& sheet, std::size_t entry) {
  model::Amounts all;
  for (const auto& [use, figure] : {std::pair{Use::sent, Figure::sent},
                                    {Use::received, Figure::received},
                                    {Use::collective, Figure::collectives}}) {
    if (!uses.contains(use)) continue;
    sheet.add(entry, figure, uses.at(use).count);
    all += uses.at(use);
  }
  for (const auto& [use, figure] : {std::pair{Use::read, Figure::file_bytes_read},
                                    {Use::written, Figure::file_bytes_written}}) {
    if (uses.contains(use)) sheet.add(entry, figure, uses.at(use).bytes);
  }
  if (all.sizes.empty()) return;
  sheet.add(entry, Figure::messages, all.count);
  sheet.add(entry, Figure::message_bytes, all.bytes);
  sheet.add(entry, Figure::smallest_message, all.sizes.least);
  sheet.add(entry, Figure::largest_message, all.sizes.most);
}

void mark_lacking(Sheet& sheet) {
  namespace lack = model::lack;
  using enum Figure;
  if (!sheet.metadata.contains(lack::key)) return;
  const auto mark = [&](std::string_view word, model::Role role,
                        std::initializer_list<Figure> figures) {
    if (!lack::in(sheet.metadata, word)) return;
    for (std::size_t entry = 1; entry < sheet.entries.size(); ++entry) {
      if (sheet.entries[entry].role != role) continue;
      for (const Figure figure : figures) mark_unavailable(sheet, entry, figure);
    }
  };
  mark(lack::calls, model::Role::row, {visits});
  mark(lack::launches, model::Role::kernel, {visits});
  mark(lack::copied_bytes, model::Role::row, {to_device, to_host});
  mark(lack::details, model::Role::row,
       {shortest_visit, longest_visit, sent, received, collectives, message_bytes, smallest_message,
        largest_message, host_peak, gpu_peak});
}

Sheet figures_of(const model::Profile& profile, Kernels kernels) {
  Sheet sheet(profile);
  const std::vector<std::uint64_t> exclusive = exclusive_ns(profile);
  const std::vector<model::GpuWork> below = inclusive_gpu(profile);
  for (std::size_t index = 1; index < profile.rows.size(); ++index) {
    const Row& row = profile.rows[index];
    sheet.entries.push_back(
        {row.parent, model::Role::row, row.kind, row.name, "", row.left_open, {}});
    sheet.add(index, Figure::own_time, exclusive[index]);
    add_host(row, sheet, index);
    add_gpu(row, below[index], sheet, index);
  }
  add_peaks(profile, sheet);
  add_energy(profile, sheet);
  for (std::size_t row = 0; row < profile.rows.size(); ++row) {
    if (kernels == Kernels::own) add_kernels(profile.rows[row].gpu, false, sheet, row);
    if (kernels == Kernels::below && row > 0) add_kernels(below[row], true, sheet, row);
  }
  mark_lacking_times(profile, exclusive, sheet);
  mark_lacking(sheet);
  return sheet;
}

}  // namespace sonde::analysis
