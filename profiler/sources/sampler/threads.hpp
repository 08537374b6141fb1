// The table of the program's threads. Threads that start through pthread_create() are adopted
// before their first instruction; the others are found by a search. Thread-safe, also before this
// library's constructors have run, and it does not call the host's allocator.
#pragma once

#include <pthread.h>

#include <array>
#include <cerrno>
#include <mutex>
#include <system_error>
#include <utility>

#include "sources/sampler/thread.hpp"
#include "sources/stacks/undisturbed.hpp"
#include "support/proc_numbers.hpp"

namespace sonde::sampler::threads {

/// Lists of threads, by id. The program's threads and the sampler's share it, and the mutex guards
/// all members.
struct Table {
  std::mutex mutex;
  std::array<Thread*, 256> lists{};
  Thread* spare = nullptr;
  std::uint32_t slots = 0;
  int signal = 0;  ///< 0 until timers are wanted
  std::uint64_t period_ns = 0;

  /// The link that holds the thread, or the null at the end of its list.
  Thread*& link_to(pid_t id) {
    Thread** link = &lists[id % lists.size()];
    while (*link != nullptr && (*link)->id != id) link = &(*link)->next;
    return *link;
  }

  /// Null if no more threads can be sampled.
  Thread* take_spare() {
    if (spare != nullptr) return std::exchange(spare, spare->next);
    return slots < Thread::most() ? Thread::create(++slots) : nullptr;
  }
  void keep_spare(Thread* thread) { thread->next = std::exchange(spare, thread); }

  void add(Thread* thread, pid_t id, bool is_adopted) {
    thread->assign_to(id);
    thread->is_adopted = is_adopted;
    thread->next = nullptr;
    link_to(id) = thread;
  }

  void remove(Thread*& link) {
    link->delete_timer();
    keep_spare(std::exchange(link, link->next));
  }

  /// Takes the calling thread off the table, if it is there.
  void remove_own() {
    Thread*& link = link_to(::gettid());
    if (link == nullptr) return;
    link->delete_timer();
    link->remove_stack();
    remove(link);
  }

  void give_timer(Thread& thread) const {
    if (signal != 0 && !thread.has_timer() && thread.create_timer(signal) && period_ns > 0)
      thread.set_timer(period_ns);
  }
};

inline constinit Table table;
/// Set in a forked child, where no function here but create() may be called. Any thread reads it.
inline constinit std::atomic<bool> is_forked_child{false};
inline constinit std::atomic<bool> has_key{false};  ///< set once in own_key(), read by all threads

/// The table's lock, for a thread of the program.
struct ProgramsLock {
  stacks::Undisturbed undisturbed;
  std::scoped_lock<std::mutex> lock{table.mutex};
};

inline void on_end(void* /*thread*/) {
  if (is_forked_child) return;
  const ProgramsLock lock;
  table.remove_own();
}

inline pthread_key_t own_key() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    ::pthread_key_create(&made, on_end);
    ::pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
    has_key = true;
    return made;
  }();
  return key;
}

inline void adopt(Thread* thread) {
  const ProgramsLock lock;
  table.remove_own();  // a search may have found it first
  thread->install_stack();
  ::pthread_setspecific(own_key(), thread);
  table.add(thread, ::gettid(), true);
  table.give_timer(*thread);
}

inline Thread* take_spare() {
  own_key();
  const ProgramsLock lock;
  return table.take_spare();
}

inline void* start(void* prepared) {
  auto* thread = static_cast<Thread*>(prepared);
  adopt(thread);
  return thread->routine(thread->argument);
}

using Create = int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);

/// Stands in for pthread_create(), which is `real`.
inline int create(Create* real, pthread_t* handle, const pthread_attr_t* attributes,
                  void* (*routine)(void*), void* argument) {
  Thread* thread = is_forked_child ? nullptr : take_spare();
  if (thread == nullptr) return real(handle, attributes, routine, argument);
  thread->routine = routine;
  thread->argument = argument;
  const int error = real(handle, attributes, start, thread);
  if (error != 0) {
    const ProgramsLock lock;
    table.keep_spare(thread);
  }
  return error;
}

/// Null if the calling thread has not been adopted.
inline Thread* own() {
  return has_key ? static_cast<Thread*>(::pthread_getspecific(own_key())) : nullptr;
}

/// Adopts the calling thread if need be. Throws std::system_error if it cannot have a timer.
inline void start_timers(int signal) {
  if (Thread* thread = own() == nullptr ? take_spare() : nullptr) adopt(thread);
  const std::scoped_lock lock(table.mutex);
  table.signal = signal;
  if (own() == nullptr || !own()->create_timer(signal))
    throw std::system_error(errno, std::generic_category(), "there is no timer on CPU time");
}

/// 0 stops the timers.
inline void set_period(std::uint64_t period_ns) {
  const std::scoped_lock lock(table.mutex);
  if (std::exchange(table.period_ns, period_ns) == period_ns) return;
  for (Thread* thread : table.lists) {
    for (; thread != nullptr; thread = thread->next)
      thread->has_timer() ? thread->set_timer(period_ns) : table.give_timer(*thread);
  }
}

/// `visit` runs under the table's lock.
inline void for_each(const auto& visit) {
  const std::scoped_lock lock(table.mutex);
  for (Thread* thread : table.lists) {
    for (; thread != nullptr; thread = thread->next) visit(*thread);
  }
}

/// Finds the threads that have begun or ended unseen. It opens a directory. One thread at a time.
inline void search() {
  static std::uint64_t searches = 0;
  const std::uint64_t now = ++searches;
  const bool has_seen_all = support::for_numbers_in("/proc/self/task", [&](pid_t id) {
    const std::scoped_lock lock(table.mutex);
    Thread* thread = table.link_to(id);
    // A thread that is seen for the first time may be about to be adopted, or may just have ended.
    if (thread != nullptr) {
      table.give_timer(*thread);
    } else if (thread = table.take_spare(); thread != nullptr) {
      table.add(thread, id, false);
    }
    if (thread != nullptr) thread->last_seen = now;
  });
  if (!has_seen_all) return;
  const std::scoped_lock lock(table.mutex);
  for (Thread*& list : table.lists) {
    for (Thread** link = &list; *link != nullptr;) {
      // A listing can miss a thread while others end, and that thread may be using its stack.
      const bool has_ended = !(*link)->is_adopted && (*link)->last_seen != now &&
                             ::syscall(SYS_tgkill, ::getpid(), (*link)->id, 0) != 0;
      if (has_ended) {
        table.remove(*link);
      } else {
        link = &(*link)->next;
      }
    }
  }
}

}  // namespace sonde::sampler::threads
