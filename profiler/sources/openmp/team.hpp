// One execution of a parallel region, whichever runtime tells of it.
#pragma once

#include <mutex>
#include <vector>

#include "core/recorder.hpp"

namespace sonde::openmp {

inline constexpr std::string_view barrier = "omp barrier";
inline constexpr std::string_view task_wait = "omp taskwait";
inline constexpr std::string_view task = "omp task";

constexpr core::RowType parallel_row{model::FrameKind::parallel, "openmp"};
constexpr core::RowType task_row{model::FrameKind::task, "openmp"};
constexpr core::RowType barrier_row{model::FrameKind::barrier, "openmp"};

inline bool is_wanted() { return core::recorder().wants(model::feature::openmp); }

/// Every thread has a row for the region, on the same path. The thread that starts the region makes
/// and destroys the Team, and so ends the rows of all threads, with the last barrier in them.
class Team {
 public:
  /// `code` is the region's outlined function, or an address in the function that starts it.
  explicit Team(const void* code) noexcept;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  /// Each worker calls this, with its number in the team.
  void join(unsigned thread) noexcept;

 private:
  core::Node* leader_ = nullptr;  ///< set before the workers start, who only read it
  std::mutex mutex_;
  /// Workers add themselves under the mutex. The leader reads it after the last barrier.
  std::vector<core::ThreadTree*> workers_;
};

}  // namespace sonde::openmp
