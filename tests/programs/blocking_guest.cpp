// Blocks in several ways, and fails if a wait ends early. It is compiled with -O0, so each of its
// frames needs the frame pointer.
#include <alloca.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "tests/programs/burn.hpp"

constexpr int wait_ms = 200;

extern "C" {

void require(bool holds) {
  if (holds) return;
  perror("a wait has ended early");
  exit(1);
}

void in_nanosleep() {
  const timespec span = {0, wait_ms * 1000000L};
  require(nanosleep(&span, nullptr) == 0);  // line: nanosleep
}

/// It leaves return addresses on the stack, where the next function has its variables.
void litter(int depth) {  // NOLINT(misc-no-recursion)
  if (depth > 0) litter(depth - 1);
}

void in_poll() {
  std::array<pollfd, 1000> unset;
  require(poll(unset.data(), 0, wait_ms) == 0);
}

void in_select(size_t bytes) {
  auto* span = static_cast<timeval*>(alloca(bytes));
  *span = {0, wait_ms * 1000L};
  require(select(0, nullptr, nullptr, nullptr, span) == 0);
}

void in_epoll_wait() {
  epoll_event event;
  require(epoll_wait(epoll_create1(0), &event, 1, wait_ms) == 0);
}

void* in_sem_timedwait(void* unused) {
  sem_t never;
  sem_init(&never, 0, 0);
  timespec end;
  clock_gettime(CLOCK_REALTIME, &end);
  end.tv_nsec += wait_ms * 1000000L;
  end = {end.tv_sec + end.tv_nsec / 1000000000, end.tv_nsec % 1000000000};
  require(sem_timedwait(&never, &end) != 0 && errno == ETIMEDOUT);
  return unused;
}

void in_pthread_join() {
  pthread_t thread;
  pthread_create(&thread, nullptr, in_sem_timedwait, nullptr);
  pthread_join(thread, nullptr);
}

void compute() { burn(wait_ms / 1e3); }
}

int main() {
  int team = 0;
#pragma omp parallel num_threads(4) reduction(+ : team)
  team += 1;  // and then three threads idle
  compute();
  in_nanosleep();
  litter(400);
  in_poll();
  litter(400);
  in_select(2000);
  in_epoll_wait();
  in_pthread_join();
  return team > 0 ? 0 : 1;
}
