#include "support/file_thread.hpp"

#include <utility>

#include "support/descriptors.hpp"

namespace sonde::support {

FileThread::FileThread(BackgroundWork purpose, int kept)
    : thread_(quiet_thread([this] { serve(); })) {
  run([&] {
    has_own_descriptors_ = use_own_descriptors(kept);
    if (has_own_descriptors_) skip_low_descriptors(static_cast<unsigned>(purpose));
  });
}

FileThread::~FileThread() {
  std::unique_lock lock(mutex_);
  is_ending_ = true;
  changed_.notify_all();
  lock.unlock();
  thread_.join();
}

void FileThread::hand_over(const std::function<void()>& job) {
  std::unique_lock lock(mutex_);
  job_ = &job;
  changed_.notify_all();
  changed_.wait(lock, [&] { return job_ == nullptr; });
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void FileThread::serve() {
  for (std::unique_lock lock(mutex_);; changed_.notify_all()) {
    changed_.wait(lock, [&] { return job_ != nullptr || is_ending_; });
    if (is_ending_) return;
    try {
      (*job_)();
    } catch (const std::exception&) {
      error_ = std::current_exception();
    }
    job_ = nullptr;
  }
}

}  // namespace sonde::support
