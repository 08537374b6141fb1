// Background work that opens files, in a host that counts on which descriptors are free.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "support/quiet_thread.hpp"

namespace sonde::support {

/// A process has at most one thread for each.
enum class BackgroundWork : unsigned { sampling, host_memory, interim_profiles };

/// A quiet thread with a table of descriptors of its own, which does jobs for one other thread.
/// Nothing that the host does to its descriptors reaches those of a job, nor the reverse.
class FileThread {
 public:
  /// Of the host's descriptors it has only `kept`, if that is not negative.
  FileThread(BackgroundWork purpose, int kept);
  FileThread(const FileThread&) = delete;
  FileThread& operator=(const FileThread&) = delete;
  ~FileThread();

  /// False if the system refused, and the thread shares the host's descriptors after all.
  [[nodiscard]] bool has_own_descriptors() const { return has_own_descriptors_; }

  /// Waits for the job, and throws what it threw. It allocates nothing.
  template <class Job>
  void run(Job job) {
    hand_over(std::ref(job));
  }

 private:
  void hand_over(const std::function<void()>& job);
  void serve();

  bool has_own_descriptors_ = false;
  std::mutex mutex_;  ///< guards the next four
  std::condition_variable changed_;
  const std::function<void()>* job_ = nullptr;
  std::exception_ptr error_;
  bool is_ending_ = false;
  std::thread thread_;
};

/// Calls `work(FileThread&)` on a detached quiet thread, and returns has_own_descriptors(). That
/// thread outlives the FileThread, because the last thread of a process flushes the host's streams,
/// and needs the host's descriptors to do so.
template <class Work>
bool start_background_work(BackgroundWork purpose, int kept, Work work) {
  auto files = std::make_unique<FileThread>(purpose, kept);
  const bool has_own_descriptors = files->has_own_descriptors();
  quiet_thread([files = std::move(files), work] { work(*files); }).detach();
  return has_own_descriptors;
}

/// For the user, if start_background_work() returns false.
inline constexpr const char* shared_descriptors_warning =
    "this system allows neither close_range nor unshare, so a thread of Sonde's may briefly hold a "
    "low file descriptor";

}  // namespace sonde::support
