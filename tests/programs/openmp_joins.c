// Threads of OpenMP that wait for one another, in the same order however busy the machine is. It
// plays the scenario that its argument names, and prints a count that a broken lock would change.
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

void GOMP_atomic_start(void);
void GOMP_atomic_end(void);
// As Fortran calls them.
void omp_init_lock_(void* lock);
void omp_set_lock_(void* lock);
void omp_unset_lock_(void* lock);
void omp_init_nest_lock_(void* lock);
void omp_set_nest_lock_(void* lock);
void omp_unset_nest_lock_(void* lock);

static long count;
static omp_lock_t lock;
static omp_nest_lock_t nest_lock;
static long fortran_lock;
static long fortran_nest_lock;

typedef void Work(void);

static void in_critical(Work* work) {
#pragma omp critical
  work();
}

static void in_named_critical(Work* work) {
#pragma omp critical(table)
  work();
}

static void in_atomic(Work* work) {
  GOMP_atomic_start();
  work();
  GOMP_atomic_end();
}

static void in_lock(Work* work) {
  omp_set_lock(&lock);
  work();
  omp_unset_lock(&lock);
}

static void in_nest_lock(Work* work) {
  omp_set_nest_lock(&nest_lock);
  omp_set_nest_lock(&nest_lock);
  omp_unset_nest_lock(&nest_lock);
  work();
  omp_unset_nest_lock(&nest_lock);
}

static void in_fortran_lock(Work* work) {
  omp_set_lock_(&fortran_lock);
  work();
  omp_unset_lock_(&fortran_lock);
}

static void in_fortran_nest_lock(Work* work) {
  omp_set_nest_lock_(&fortran_nest_lock);
  work();
  omp_unset_nest_lock_(&fortran_nest_lock);
}

enum { kinds = 7 };
static void (*volatile const guards[kinds])(Work*) = {
    in_critical,  in_named_critical, in_atomic,           in_lock,
    in_nest_lock, in_fortran_lock,   in_fortran_nest_lock};

static void add(void) { ++count; }

static double seconds_of(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int is_asleep(pid_t thread) {
  char text[256] = "";
  snprintf(text, sizeof text, "/proc/self/task/%d/stat", thread);
  FILE* file = fopen(text, "r");
  if (file == NULL) return 0;
  const int is_read = fgets(text, sizeof text, file) != NULL;
  fclose(file);
  return is_read && strstr(text, ") S ") != NULL;
}

static atomic_int is_held;
static atomic_int waiter;
static clockid_t waiters_clock;

/// Keeps the lock until the other thread sleeps for it, or has spun for a while.
static void hold(void) {
  const long before = count;
  is_held = 1;
  while (waiter == 0) usleep(100);
  const double enough = seconds_of(waiters_clock) + 0.01;
  while (!is_asleep(waiter) && seconds_of(waiters_clock) < enough) usleep(100);
  count = before + 1;
}

static void contended(void) {
  in_lock(add);  // so that one function is bound before the first region, and the others after it
  for (int kind = 0; kind < kinds; ++kind) {
    is_held = waiter = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
      guards[kind](hold);
    } else {
      while (!is_held) usleep(100);
      pthread_getcpuclockid(pthread_self(), &waiters_clock);
      waiter = gettid();
      guards[kind](add);
    }
  }
}

static void uncontended(void) {
#pragma omp parallel num_threads(2)
  for (int turn = 0; turn < 4; ++turn) {
    for (int index = 0; index < 100 * kinds && omp_get_thread_num() == turn % 2; ++index)
      guards[index % kinds](add);
#pragma omp barrier
  }
}

static void crowded(void) {
  for (int kind = 0; kind < kinds; ++kind) {
#pragma omp parallel for num_threads(3)
    for (int index = 0; index < 3000; ++index) guards[kind](add);
  }
}

static void first_region(void) {
#pragma omp parallel num_threads(1)
  add();
}

/// Locks are followed from the first region on, which here starts while one is held.
static void held_from_before(void) {
  in_critical(first_region);
  contended();
}

static void ordered(void) {
#pragma omp parallel for num_threads(2) schedule(static, 1) ordered
  for (int digit = 1; digit <= 6; ++digit) {
#pragma omp ordered
    count = 10 * count + digit;
  }
}

static void teams(void) {
  omp_set_max_active_levels(2);
  for (int round = 0; round < 2; ++round) {
#pragma omp parallel num_threads(3)
    {
#pragma omp barrier
      if (omp_get_thread_num() == 1) {
#pragma omp parallel num_threads(2)
        in_lock(add);
      }
#pragma omp barrier
    }
  }
#pragma omp parallel num_threads(1)
  {
#pragma omp barrier
  }
}

static void copies(void) {
#pragma omp parallel num_threads(3)
  {
    long copied = 0;
#pragma omp single copyprivate(copied)
    copied = 7;
#pragma omp atomic
    count += copied;
  }
}

static void tasks(void) {
#pragma omp parallel num_threads(3)
#pragma omp single
  {
    for (int digit = 1; digit <= 4; ++digit) {
#pragma omp task depend(inout : count)
      {
        usleep(2000);
        count = 10 * count + digit;
      }
    }
#pragma omp taskwait
  }
}

/// Prints the processor's nanoseconds for taking and freeing each of three free locks.
static void cost(void) {
  enum { rounds = 20000000 };
#pragma omp parallel num_threads(1)
  for (int kind = 0; kind < 4; kind += 1 + kind) {
    const double start = seconds_of(CLOCK_THREAD_CPUTIME_ID);
    for (int round = 0; round < rounds; ++round) guards[kind](add);
    printf("%.2f ", (seconds_of(CLOCK_THREAD_CPUTIME_ID) - start) * 1e9 / rounds);
  }
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    Work* play;
  } scenarios[] = {{"contended", contended},
                   {"uncontended", uncontended},
                   {"crowded", crowded},
                   {"held_from_before", held_from_before},
                   {"ordered", ordered},
                   {"teams", teams},
                   {"copies", copies},
                   {"tasks", tasks},
                   {"cost", cost}};
  omp_init_lock(&lock);
  omp_init_nest_lock(&nest_lock);
  omp_init_lock_(&fortran_lock);
  omp_init_nest_lock_(&fortran_nest_lock);
  for (size_t index = 0; index < sizeof scenarios / sizeof *scenarios; ++index) {
    if (argc != 2 || strcmp(argv[1], scenarios[index].name) != 0) continue;
    scenarios[index].play();
    printf("%ld\n", count);
    return 0;
  }
  return 2;
}
