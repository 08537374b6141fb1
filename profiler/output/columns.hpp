// The figures that reports can show, defined once for text and for JSON.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/tree.hpp"
#include "model/profile.hpp"
#include "output/writers.hpp"

namespace sonde::output {

/// A number, or nothing because nothing happened, or nothing because it could not be measured.
struct Cell {
  std::optional<double> value;
  bool unavailable = false;
};

struct Column {
  std::string title;
  int decimals = 6;
  std::function<Cell(std::size_t row)> cell;
};

inline double seconds(std::uint64_t ns) { return static_cast<double>(ns) / 1e9; }

Cell gpu_seconds(const model::GpuTotals& totals);
Cell gpu_percent(const model::GpuTotals& totals, std::uint64_t host_ns);

/// The columns of one profile. They refer to this object and to the profile.
class Columns {
 public:
  explicit Columns(const model::Profile& profile);

  [[nodiscard]] Column exclusive_time(std::string title) const;
  [[nodiscard]] Column inclusive_time(std::string title) const;
  [[nodiscard]] Column exclusive_share(std::string title) const;
  [[nodiscard]] Column inclusive_share(std::string title) const;
  [[nodiscard]] Column exclusive_gpu_time(std::string title) const;
  [[nodiscard]] Column inclusive_gpu_time(std::string title) const;
  [[nodiscard]] Column gpu_over_host(std::string title) const;

  /// Appends what the layout's options ask for, and thread columns if any row has several threads.
  void append_optional(const Layout& layout, std::vector<Column>& columns) const;

  [[nodiscard]] const model::GpuWork& gpu_below(std::size_t row) const { return gpu_below_[row]; }

 private:
  [[nodiscard]] Column gpu_column(std::string title, int decimals,
                                  std::function<Cell(std::size_t)> cell) const;
  [[nodiscard]] Column count(std::string title, std::uint64_t model::Row::*field) const;
  [[nodiscard]] Column copied(std::string title, model::Direction direction) const;
  void append_visit_stats(std::vector<Column>& columns) const;
  void append_gpu(const Layout& layout, std::vector<Column>& columns) const;

  const model::Profile& profile_;
  const std::vector<model::Row>& rows_;
  std::vector<std::uint64_t> exclusive_ns_;
  std::vector<model::GpuWork> gpu_below_;
};

}  // namespace sonde::output
