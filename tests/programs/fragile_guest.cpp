// Correct programs that a careless sampler would crash, hang or misread. They know nothing of
// Sonde.
#include <dlfcn.h>
#include <link.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "tests/programs/burn.hpp"
#include "tests/programs/scenarios.hpp"

extern "C" {
[[gnu::noinline]] void brief() { burn(0.002); }
[[gnu::noinline]] void lasting() { burn(0.3); }
[[gnu::noinline]] void hidden() { burn(0.3); }
[[gnu::noinline]] void descend(int levels) {  // NOLINT(misc-no-recursion)
  levels > 0 ? descend(levels - 1) : lasting();
  asm volatile("");
}
[[gnu::noinline]] void deep_phase() {
  descend(1000);
  asm volatile("");
}
/// Its return address is not valid for a while, as during the switch of a stack-copying coroutine.
[[gnu::noinline]] void orphan() {
  void* volatile* back = static_cast<void**>(__builtin_frame_address(0)) + 1;
  void* saved = *back;
  for (const std::uintptr_t garbage :
       {0x1234UL, ~0UL, reinterpret_cast<std::uintptr_t>(&descend) + 9}) {
    *back = reinterpret_cast<void*>(garbage);  // NOLINT(performance-no-int-to-ptr)
    burn(0.1);
  }
  *back = saved;
}
}

namespace {

/// With nothing mapped below it.
stack_t guarded_stack(std::size_t bytes) {
  constexpr std::size_t guard = 1U << 16U;
  char* start = static_cast<char*>(
      ::mmap(nullptr, guard + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ::mprotect(start + guard, bytes, PROT_READ | PROT_WRITE);
  return {start + guard, 0, bytes};
}

void run_coroutine() {
  ucontext_t outside{};
  ucontext_t inside{};
  ::getcontext(&inside);
  inside.uc_stack = guarded_stack(1024);
  inside.uc_link = &outside;
  ::makecontext(&inside, lasting, 0);
  ::swapcontext(&outside, &inside);
}

void small_stacks() {
  const std::jthread other(run_coroutine);
  run_coroutine();
}

void own_signal_stacks() {
  const stack_t off{nullptr, SS_DISABLE, 0};
  for (const stack_t& wanted : {guarded_stack(8192), guarded_stack(1U << 16U), off}) {
    stack_t before{};
    stack_t after{};
    const int result = ::sigaltstack(&wanted, &before);
    ::sigaltstack(nullptr, &after);
    std::printf("%d: %zu %d, then %zu %d %d\n", result, before.ss_size, before.ss_flags,
                after.ss_size, after.ss_flags, after.ss_sp == wanted.ss_sp ? 1 : 0);
    run_coroutine();
  }
}

volatile std::sig_atomic_t handled = 0;

void watches_all_signals() {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::sigprocmask(SIG_BLOCK, &all, &before);
  std::jthread(hidden).join();
  burn(0.1);
  sigset_t pending;
  ::sigpending(&pending);
  signalfd_siginfo read{};
  const timespec moment{0, 1000};
  std::printf("%d %zd %d", ::sigisemptyset(&pending),
              ::read(::signalfd(-1, &all, SFD_NONBLOCK), &read, sizeof read),
              ::sigtimedwait(&all, nullptr, &moment));
  burn(0.05);
  std::printf(" %d", ::ppoll(nullptr, 0, &moment, &before));
  for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, [](int) { handled = 1; });
  ::sigprocmask(SIG_SETMASK, &before, nullptr);
  lasting();
  std::printf(" %d\n", handled);
}

/// glibc makes every thread follow, by the signal that samples share.
void changes_user() {
  const std::jthread other(lasting);
  int failures = 0;
  for (int round = 0; round < 200; ++round) failures += ::setuid(::getuid()) != 0 ? 1 : 0;
  std::printf("%d\n", failures);
}

void replaces_itself() {
  const int left = std::stoi(arguments.at(0));
  burn(0.003);
  const std::string next = std::to_string(left - 1);
  if (left > 0)
    ::execl("/proc/self/exe", "fragile_guest", "replaces_itself", next.c_str(), nullptr);
  std::puts("arrived");
}

/// The signal mostly comes while the sampler is looking at the libraries.
void exits_from_a_handler() {
  std::signal(SIGALRM, [](int) { std::exit(0); });  // NOLINT(bugprone-signal-handler)
  void* library = ::dlopen(nullptr, RTLD_NOW);
  ::ualarm(100'000, 0);
  for (;;) ::dlclose(library);
}

void exits_inside_malloc() {
  std::signal(SIGALRM, [](int) { std::exit(0); });  // NOLINT(bugprone-signal-handler)
  ::ualarm(20'000, 0);
  for (std::size_t round = 0;; ++round) {
    void* volatile block = std::malloc(5000 + round % 50'000);
    std::free(block);
  }
}

/// A common way to search all libraries for a symbol. It holds the loader's lock meanwhile.
void closes_libraries_in_a_scan() {
  while (cpu_seconds() < 0.3) {
    ::dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t /*size*/, void* /*data*/) {
          if (void* handle = ::dlopen(module->dlpi_name, RTLD_LAZY | RTLD_NOLOAD))
            ::dlclose(handle);
          return 0;
        },
        nullptr);
  }
}

/// Threads of the program's own making, switched in a handler that asks for a signal stack.
void switches_in_a_handler() {
  static ucontext_t scheduler;
  static std::array<ucontext_t, 2> threads;
  static int running = 0;
  struct sigaction action {};
  action.sa_flags = SA_ONSTACK;
  action.sa_handler = [](int) {
    const volatile int own = running;
    ::swapcontext(&threads[own], &scheduler);
    std::printf("resumed %d\n", own);
  };
  ::sigaction(SIGUSR1, &action, nullptr);
  for (ucontext_t& thread : threads) {
    ::getcontext(&thread);
    thread.uc_stack = guarded_stack(1U << 16U);
    thread.uc_link = &scheduler;
    ::makecontext(
        &thread, [] { std::raise(SIGUSR1); }, 0);
  }
  for (const int next : {0, 1, 0, 1}) ::swapcontext(&scheduler, &threads[running = next]);
}

void many_threads() {
  pthread_attr_t small;
  ::pthread_attr_init(&small);
  ::pthread_attr_setstacksize(&small, 1U << 15U);
  int count = 0;
  const auto idle = [](void*) -> void* { return ::pause(), nullptr; };
  for (pthread_t thread{}; count < 2000 && ::pthread_create(&thread, &small, idle, nullptr) == 0;)
    ++count;
  timer_t timer{};
  std::printf("%d threads, timer %d\n", count, ::timer_create(CLOCK_MONOTONIC, nullptr, &timer));
}

void run_plugin(const std::string& path, const char* directory) {
  void* library = ::dlopen(path.c_str(), RTLD_NOW);
  if (::chdir(directory) == 0) reinterpret_cast<void (*)()>(::dlsym(library, "late_hotspot"))();
  ::dlclose(library);
}

void leaves_its_library_behind() { run_plugin(arguments.at(0), "/"); }

void rewrites_its_library() {
  run_plugin(arguments.at(0), ".");
  std::fclose(std::fopen(arguments.at(0).c_str(), "w"));
}

void short_threads() {
  lasting();
  for (int count = 0; count < 600; ++count) std::jthread(brief).join();
}

/// Past the C library, which would not let it block the sampler's signal.
void hides_from_samples() {
  lasting();
  std::jthread([] {
    const std::uint64_t all = ~std::uint64_t{0};
    ::syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, nullptr, sizeof all);
    hidden();
  }).join();
  if (::fork() == 0) {
    burn(0.2);
    ::_exit(0);
  }
  ::wait(nullptr);
}

/// The libraries take turns at one address, and only the first works.
void swaps_libraries() {
  for (int round = 0; round < 200; ++round) {
    void* library = ::dlopen(arguments.at(round % 2).c_str(), RTLD_NOW);
    if (round % 2 == 0) reinterpret_cast<void (*)()>(::dlsym(library, "brief_hotspot"))();
    if (round % 2 == 1) ::usleep(4000);
    ::dlclose(library);
  }
}

}  // namespace

int main(int argc, char** argv) {
  burn(0);  // binds its calls, which takes more stack than a coroutine has here
  return play({{"small_stacks", small_stacks},
               {"own_signal_stacks", own_signal_stacks},
               {"bad_return_address", orphan},
               {"deep_stack", deep_phase},
               {"watches_all_signals", watches_all_signals},
               {"changes_user", changes_user},
               {"replaces_itself", replaces_itself},
               {"exits_from_a_handler", exits_from_a_handler},
               {"exits_inside_malloc", exits_inside_malloc},
               {"closes_libraries_in_a_scan", closes_libraries_in_a_scan},
               {"switches_in_a_handler", switches_in_a_handler},
               {"many_threads", many_threads},
               {"leaves_its_library_behind", leaves_its_library_behind},
               {"rewrites_its_library", rewrites_its_library},
               {"short_threads", short_threads},
               {"hides_from_samples", hides_from_samples},
               {"swaps_libraries", swaps_libraries}},
              argc, argv);
}
