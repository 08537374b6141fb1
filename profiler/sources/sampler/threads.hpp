// The table of the program's threads. Threads that start through pthread_create() are adopted
// before their first instruction; the others are found by a search. Thread-safe, also before this
// library's constructors have run, and it does not call the host's allocator.
#pragma once

#include <pthread.h>

#include <cstdint>

#include "sources/sampler/thread.hpp"

namespace sonde::sampler::threads {

/// False in a forked child, where no other function here but create() may be called.
bool are_followed();

/// Stands in for pthread_create(), which is `real`.
int create(decltype(&::pthread_create) real, pthread_t* handle, const pthread_attr_t* attributes,
           void* (*routine)(void*), void* argument);

/// Null if the calling thread has not been adopted.
Thread* own();

/// Adopts the calling thread if need be. Throws std::system_error if it cannot have a timer.
void start_timers(int signal);

/// 0 stops the timers.
void set_period(std::uint64_t period_ns);

/// Finds the threads that have begun or ended unseen. It opens a directory. One thread at a time.
void search();

}  // namespace sonde::sampler::threads
