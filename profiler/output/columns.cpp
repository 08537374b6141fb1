#include "output/columns.hpp"

namespace sonde::output {
namespace {

using model::Direction;
using model::Row;

constexpr Cell unavailable{std::nullopt, true};

model::GpuTotals copies(const model::GpuWork& work, Direction direction) {
  return analysis::total(
      work, [&](const model::GpuActivity& activity) { return activity.direction == direction; });
}

Cell percent(std::uint64_t part, std::uint64_t whole) {
  if (whole == 0) return {};
  return {100 * static_cast<double>(part) / static_cast<double>(whole)};
}

}  // namespace

Cell gpu_seconds(const model::GpuTotals& totals) {
  if (totals.count == 0) return {};
  return totals.untimed == totals.count ? unavailable : Cell{seconds(totals.ns)};
}

Cell gpu_percent(const model::GpuTotals& totals, std::uint64_t host_ns) {
  const Cell time = gpu_seconds(totals);
  return time.value ? percent(totals.ns, host_ns) : time;
}

Columns::Columns(const model::Profile& profile)
    : profile_(profile),
      rows_(profile.rows),
      exclusive_ns_(analysis::exclusive_ns(profile)),
      gpu_below_(analysis::inclusive_gpu(profile)) {}

Column Columns::exclusive_time(std::string title) const {
  return {std::move(title), 6, [this](auto row) { return Cell{seconds(exclusive_ns_[row])}; }};
}

Column Columns::inclusive_time(std::string title) const {
  return {std::move(title), 6, [this](auto row) { return Cell{seconds(rows_[row].wall_ns())}; }};
}

Column Columns::exclusive_share(std::string title) const {
  return {std::move(title), 2,
          [this](auto row) { return percent(exclusive_ns_[row], rows_[0].wall_ns()); }};
}

Column Columns::inclusive_share(std::string title) const {
  return {std::move(title), 2,
          [this](auto row) { return percent(rows_[row].wall_ns(), rows_[0].wall_ns()); }};
}

Column Columns::exclusive_gpu_time(std::string title) const {
  return gpu_column(std::move(title), 6,
                    [this](auto row) { return gpu_seconds(analysis::total(rows_[row].gpu)); });
}

Column Columns::inclusive_gpu_time(std::string title) const {
  return gpu_column(std::move(title), 6,
                    [this](auto row) { return gpu_seconds(analysis::total(gpu_below_[row])); });
}

Column Columns::gpu_over_host(std::string title) const {
  return gpu_column(std::move(title), 2, [this](auto row) {
    return gpu_percent(analysis::total(gpu_below_[row]), rows_[row].wall_ns());
  });
}

Column Columns::gpu_column(std::string title, int decimals,
                           std::function<Cell(std::size_t)> cell) const {
  if (profile_.gpu_state != model::GpuState::measured) cell = [](auto) { return unavailable; };
  return {std::move(title), decimals, std::move(cell)};
}

Column Columns::count(std::string title, std::uint64_t Row::*field) const {
  return {std::move(title), 0, [this, field](auto row) {
            const std::uint64_t number = rows_[row].*field;
            return number == 0 ? Cell{} : Cell{static_cast<double>(number)};
          }};
}

Column Columns::copied(std::string title, Direction direction) const {
  return gpu_column(std::move(title), 6, [this, direction](auto row) {
    const model::GpuTotals totals = copies(rows_[row].gpu, direction);
    return totals.count == 0 ? Cell{} : Cell{static_cast<double>(totals.bytes) / 1e6};
  });
}

void Columns::append_visit_stats(std::vector<Column>& columns) const {
  const auto bound = [this](std::uint64_t model::VisitRange::*end) {
    return [this, end](std::size_t row) {
      const model::VisitRange& range = rows_[row].visit_ns;
      return range.empty() ? Cell{} : Cell{static_cast<double>(range.*end)};
    };
  };
  columns.push_back(count("Visits", &Row::visits));
  columns.push_back({"Nsec/visit (min)", 0, bound(&model::VisitRange::shortest)});
  columns.push_back({"Nsec/visit (avg)", 0, [this](std::size_t index) {
                       const Row& row = rows_[index];
                       if (row.visits == 0) return Cell{};
                       return Cell{static_cast<double>(row.thread_ns()) /
                                   static_cast<double>(row.visits)};
                     }});
  columns.push_back({"Nsec/visit (max)", 0, bound(&model::VisitRange::longest)});
}

void Columns::append_gpu(const Layout& layout, std::vector<Column>& columns) const {
  if (layout.gpu_time) {
    columns.push_back(exclusive_gpu_time("GPU time (E)"));
    columns.push_back(inclusive_gpu_time("GPU time (I)"));
  }
  if (layout.gpu_busy) {
    columns.push_back(gpu_column("GPU Busy", 6, [this](auto row) {
      if (gpu_below_[row].empty()) return Cell{};
      return rows_[row].gpu_busy_ns ? Cell{seconds(*rows_[row].gpu_busy_ns)} : unavailable;
    }));
  }
  if (layout.copies) {
    columns.push_back(copied("Copy CPU->GPU", Direction::to_device));
    columns.push_back(copied("Copy GPU->CPU", Direction::to_host));
    if (copies(gpu_below_[0], Direction::on_device).count > 0) {
      columns.push_back(copied("Copy GPU->GPU", Direction::on_device));
    }
  }
}

void Columns::append_optional(const Layout& layout, std::vector<Column>& columns) const {
  append_gpu(layout, columns);
  if (std::ranges::any_of(rows_, [](const Row& row) { return row.ns_by_thread.size() > 1; })) {
    columns.push_back({"Threads", 0, [this](auto row) {
                         return Cell{static_cast<double>(rows_[row].ns_by_thread.size())};
                       }});
    columns.push_back(
        {"Thread Time", 6, [this](auto row) { return Cell{seconds(rows_[row].thread_ns())}; }});
  }
  if (layout.calls) {
    columns.push_back(count("Calls", &Row::visits));
    if (std::ranges::any_of(rows_, [](const Row& row) { return row.iterations > 0; })) {
      columns.push_back(count("Iterations", &Row::iterations));
    }
  }
  if (layout.visit_stats) append_visit_stats(columns);
}

}  // namespace sonde::output
