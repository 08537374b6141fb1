#include "sources/sampler/timers.hpp"

#include <unistd.h>

#include <filesystem>
#include <random>
#include <set>

#include "sources/sampler/capture.hpp"

namespace sonde::sampler {
namespace {

/// What pthread_getcpuclockid() gives, for a thread of which only the kernel's id is known.
clockid_t cpu_clock_of(pid_t thread) {
  return static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3U | 6U);
}

timespec timespec_of(std::uint64_t ns) {
  return {static_cast<time_t>(ns / 1'000'000'000), static_cast<long>(ns % 1'000'000'000)};
}

}  // namespace

void Timers::set_frequency(unsigned frequency) {
  const std::uint64_t period_ns = frequency == 0 ? 0 : 1'000'000'000 / frequency;
  if (period_ns == period_ns_) return;
  period_ns_ = period_ns;
  for (const auto& [id, thread] : threads_) arm(thread);
}

void Timers::arm(const Thread& thread) const {
  // A first period of any length, so that short spans between starts and stops get their share. One
  // that was over at once would interrupt a thread in its sleep.
  static std::minstd_rand random;
  const std::uint64_t first =
      period_ns_ == 0 ? 0 : std::max<std::uint64_t>(random() % period_ns_, 50'000);
  const itimerspec times{timespec_of(period_ns_), timespec_of(first)};
  ::timer_settime(thread.timer, 0, &times, nullptr);
}

void Timers::add(pid_t id) {
  const bool is_main = id == ::getpid();
  const auto vacant = std::ranges::find(is_number_taken_, false);
  Thread thread{nullptr,
                is_main ? 0 : static_cast<std::uint32_t>(vacant - is_number_taken_.begin())};
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = sample_signal;
  event.sigev_value.sival_int = static_cast<int>(thread.number);
  event._sigev_un._tid = id;
  if (::timer_create(cpu_clock_of(id), &event, &thread.timer) != 0) {
    if (is_main)
      throw std::system_error(errno, std::generic_category(), "there is no timer on CPU time");
    return;  // it has ended
  }
  if (thread.number == is_number_taken_.size()) is_number_taken_.push_back(true);
  is_number_taken_[thread.number] = true;
  arm(threads_[id] = thread);
}

void Timers::update(pid_t own) {
  std::set<pid_t> alive;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task")) {
    alive.insert(std::stoi(entry.path().filename()));
  }
  std::erase_if(threads_, [&](const auto& entry) {
    if (alive.contains(entry.first)) return false;
    ::timer_delete(entry.second.timer);
    is_number_taken_[entry.second.number] = entry.second.number == 0;
    return true;
  });
  for (const pid_t id : alive) {
    if (id != own && !threads_.contains(id)) add(id);
  }
}

}  // namespace sonde::sampler
