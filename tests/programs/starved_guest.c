/* A program in which the profiler's allocations fail. It has a malloc of its own, which every
 * library then calls.
 *
 * Usage: starved_guest CONFIG FIRST LAST. Counted from the start of main, the allocations from
 * number FIRST to number LAST fail. With FIRST = 0, it tells on stderr how many there were. */
#include <errno.h>
#include <pthread.h>
#include <sonde/sonde.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The allocator of glibc, under its other names. */
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t nmemb, size_t size);
void* __libc_realloc(void* ptr, size_t size);
void* __libc_memalign(size_t alignment, size_t size);

static long counted;
static long first_failure;
static long last_failure;

static int fails(void) {
  const long number = __atomic_add_fetch(&counted, 1, __ATOMIC_RELAXED);
  if (number < first_failure || number > last_failure) return 0;
  errno = ENOMEM;
  return 1;
}

void* malloc(size_t size) { return fails() ? NULL : __libc_malloc(size); }
void* calloc(size_t nmemb, size_t size) { return fails() ? NULL : __libc_calloc(nmemb, size); }
void* realloc(void* ptr, size_t size) { return fails() ? NULL : __libc_realloc(ptr, size); }
void* aligned_alloc(size_t alignment, size_t size) {
  return fails() ? NULL : __libc_memalign(alignment, size);
}

/* For libotf2. glibc's own would look up the host's name, and does not survive a failed malloc. */
long gethostid(void) { return 1; }

static pthread_barrier_t in_loop;

static void* help(void* unused) {
  pthread_barrier_wait(&in_loop);
  SONDE_ITERATION();
  SONDE_BEGIN("left open");
  return unused;
}

static void tell_count(int status, void* unused) {
  (void)status;
  (void)unused;
  fprintf(stderr, "allocations: %ld\n", counted);
}

__attribute__((destructor)) static void at_end(void) {
  if (first_failure == 0) on_exit(tell_count, NULL); /* after the destructors of libraries */
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  pthread_t helper;
  pthread_barrier_init(&in_loop, NULL, 2);
  pthread_create(&helper, NULL, help, NULL);
  puts("result");
  counted = 0;
  first_failure = strtol(argv[2], NULL, 10);
  last_failure = strtol(argv[3], NULL, 10);

  sonde_manager* manager = sonde_manager_create();
  const sonde_status status = sonde_manager_add(manager, argv[1]);
  sonde_manager_start(manager);
  SONDE_METADATA("a key that is not short", "and its value, which is not either");
  SONDE_LOOP_BEGIN("steps");
  pthread_barrier_wait(&in_loop);
  pthread_join(helper, NULL);
  for (int step = 0; step < 3; ++step) {
    SONDE_ITERATION();
    SONDE_BEGIN("a region with a long name");
    SONDE_WORK(8, 2, SONDE_FP64);
    SONDE_END("a region with a long name");
  }
  SONDE_LOOP_END("steps");
  if (status != SONDE_OK) fprintf(stderr, "not added: %s\n", sonde_manager_message(manager));
  return 7;
}
