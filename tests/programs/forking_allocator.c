// A program that forks often, with an allocator of its own behind one lock. With an argument it
// takes that lock around fork, as jemalloc does; without, it relies on having a single thread.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void* __libc_malloc(size_t bytes);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile int is_running = 0;
static int calls_of_others = 0;

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

__attribute__((noinline)) static void spin(void) {
  for (volatile int i = 0; i < 300000;) i = i + 1;
}

static void lock_slowly(void) {
  lock();
  spin();
}

void* malloc(size_t size) {
  lock();
  if (is_running && gettid() != getpid()) ++calls_of_others;
  void* block = __libc_malloc(size);
  unlock();
  return block;
}

int main(int argc, char** argv) {
  (void)argv;
  if (argc > 1) pthread_atfork(lock_slowly, unlock, unlock);
  is_running = 1;
  int children = 0;
  for (int round = 0; round < 200; ++round) {
    spin();
    if (fork() == 0) _exit(dlopen("libdl.so.2", RTLD_NOW) == NULL);
    int status = 1;
    wait(&status);
    children += status == 0;
  }
  printf("%d children, %d calls from other threads\n", children, calls_of_others);
  return 0;
}
