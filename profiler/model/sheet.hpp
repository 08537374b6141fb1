// The figures of a report, over one rank or many. Its size follows the number of distinct lines and
// not the number of ranks, and merging sheets gives the same figures in any order.
#pragma once

#include <string_view>
#include <tuple>

#include "model/profile.hpp"

namespace sonde::model {

/// Times are nanoseconds and sizes bytes. Unless it says otherwise, a figure includes the rows
/// below.
enum class Figure : std::uint8_t {
  time,
  own_time,
  thread_time,
  threads,
  visits,
  iterations,
  shortest_visit,
  longest_visit,
  gpu_time,
  own_gpu_time,
  gpu_copy_time,  ///< the GPU time that is not kernels
  own_gpu_copy_time,
  gpu_busy,
  host_peak,
  gpu_peak,
  gpu_joules,
  // Of the row itself:
  to_device,
  to_host,
  on_device,
  sent,
  received,
  collectives,
  messages,
  message_bytes,
  smallest_message,
  largest_message,
  file_bytes_read,
  file_bytes_written,
  copied,
  allocated,
  freed,
  // Of single reports:
  work,
  wait,
  least_work,
  most_work,
  samples,
  first_iteration,
  slowest_rate,
  fastest_rate,
  bytes,
  flops,
  memory_time,  ///< what the bytes would take at the ceiling
  compute_time,
};

/// One figure, over the ranks that have it. With no rank, it could not be measured.
struct Spread {
  int ranks = 0;
  int max_rank = 0;  ///< the lowest rank that has the maximum
  double min = 0;
  double max = 0;
  double sum = 0;

  void merge(const Spread& other);
  bool operator==(const Spread&) const = default;
};

enum class Role : std::uint8_t { row, kernel, function, part, section };

/// One line. Lines of different ranks are the same if they agree up to `detail`.
struct Entry {
  std::size_t parent = 0;
  Role role = Role::row;
  RowKind kind = RowKind::region;
  std::string name;
  std::string detail;
  bool left_open = false;
  std::map<Figure, Spread> figures;

  /// Null if no rank has it.
  [[nodiscard]] const Spread* find(Figure figure) const;
  [[nodiscard]] double sum(Figure figure) const;
  bool operator==(const Entry&) const = default;
};

/// Something to fix, as the rank that has most at stake saw it.
struct Finding {
  std::string rule;
  std::string region;
  std::string evidence;
  std::string change;
  double gain_ns = 0;  ///< an upper bound
  int rank = 0;
  int ranks = 1;  ///< that have it; 0 if it comes of comparing them

  bool operator==(const Finding&) const = default;
};

struct Sheet {
  /// Between more pairs of ranks than this, only the heaviest traffic is kept.
  static constexpr std::size_t most_pairs = 256;

  Sheet() = default;
  /// With no line but the root, which has the wall time.
  explicit Sheet(const Profile& profile);

  /// Adds to a figure of a sheet that is still of one rank.
  void add(std::size_t entry, Figure figure, double value);
  void add(std::size_t entry, Figure figure, std::uint64_t value) {
    add(entry, figure, static_cast<double>(value));
  }

  void add_traffic(const Traffic& more);

  /// Returns where each entry of `other` now is. New ones come after their siblings.
  std::vector<std::size_t> merge(const Sheet& other);

  std::vector<Entry> entries{1};  ///< the root first; every other follows its parent
  int rank = 0;                   ///< the one that it began with, and whose metadata it has
  int ranks = 1;
  int job_size = 1;
  Metadata metadata;
  Caveats caveats;
  Traffic traffic;
  std::map<std::pair<std::string, std::string>, Finding> findings;  ///< by rule and region

  bool operator==(const Sheet&) const = default;
};

/// Finds the lines of a sheet, and makes those that it lacks.
class Lines {
 public:
  explicit Lines(Sheet& sheet);
  std::size_t at(std::size_t parent, Role role, const std::string& name,
                 const std::string& detail = "", RowKind kind = RowKind::region);

 private:
  Sheet& sheet_;
  std::map<std::tuple<std::size_t, Role, RowKind, std::string, std::string>, std::size_t> index_;
};

}  // namespace sonde::model
