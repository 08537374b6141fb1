// An MPI program that knows nothing of Sonde: call_sites CASE. A comment `site NAME` marks each
// line that the tests look for.
#include <dlfcn.h>
#include <mpi.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {
int rank = 0;
volatile int calls_made = 0;

void count() { calls_made = calls_made + 1; }
}  // namespace

namespace comm {

[[gnu::noinline]] void barrier() {
  MPI_Barrier(MPI_COMM_SELF);  // site wrapper
  count();
}

[[gnu::noinline]] void tail_call() {
  count();
  MPI_Barrier(MPI_COMM_SELF);  // site tail
}

[[gnu::always_inline]] inline void inlined() {
  MPI_Barrier(MPI_COMM_SELF);  // site inlined
  count();
}

}  // namespace comm

namespace {
template <class Body>
[[gnu::noinline]] void repeat(int times, Body body) {
  for (int index = 0; index < times; ++index) body();
}
}  // namespace

[[gnu::noinline]] void left() {
  comm::barrier();  // site left
  count();
}

[[gnu::noinline]] void right() {
  for (int index = 0; index < 2; ++index) comm::barrier();  // site right
  count();
}

/// Each kind of site has its own number of calls.
[[gnu::noinline]] void mixed() {
  for (int step = 0; step < 10; ++step) {
    left();
    right();
    MPI_Barrier(MPI_COMM_SELF);  // site direct
    comm::inlined();
    comm::inlined();
  }
  for (int step = 0; step < 4; ++step) comm::tail_call();
  const std::vector<MPI_Comm> all(5, MPI_COMM_SELF);
  std::ranges::for_each(all, MPI_Barrier);                             // site algorithm
  repeat(calls_made > 0 ? 3 : 0, [] { MPI_Barrier(MPI_COMM_SELF); });  // site lambda
  count();
}

/// Its frame has another size each time, so that the same words of the stack mean other things.
[[gnu::noinline]] void varying(int bytes, void (*next)()) {
  auto* scratch = static_cast<volatile char*>(__builtin_alloca(bytes));
  scratch[0] = 0;
  next();
  count();
}

[[gnu::noinline]] void branch(int depth) {  // NOLINT(misc-no-recursion)
  if (depth == 0) return comm::barrier();
  branch(depth - 1);
  count();
  branch(depth - 1);
  count();
}

void on_other_stacks() {
  for (int round = 0; round < 3; ++round) {
    std::vector<char> stack(1U << 20U);
    ucontext_t back{};
    ucontext_t coroutine{};
    ::getcontext(&coroutine);
    coroutine.uc_stack = {stack.data(), 0, stack.size()};
    coroutine.uc_link = &back;
    ::makecontext(&coroutine, left, 0);
    ::swapcontext(&back, &coroutine);
    std::thread(right).join();
  }
}

/// The loader puts the second library where the first was.
void plugins() {
  for (const char* name : {"./first.so", "./second.so"}) {
    void* library = ::dlopen(name, RTLD_NOW);
    reinterpret_cast<void (*)()>(::dlsym(library, "enter"))();
    ::dlclose(library);
  }
}

[[gnu::noinline]] void compute(int milliseconds) {
  volatile double value = 1;
  for (const std::clock_t end = std::clock() + milliseconds * 1000L; std::clock() < end;) {
    for (int index = 0; index < 200'000; ++index) value = value * 1.0000001;  // site compute
  }
}

[[gnu::noinline]] void late() {
  int word = 0;
  if (rank == 1) compute(900);
  if (rank == 1) MPI_Send(&word, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  if (rank == 0) MPI_Recv(&word, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);  // site late
  count();
}

int main(int argc, char** argv) {
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const std::map<std::string, void (*)()> cases{{"mixed", mixed},
                                                {"varying",
                                                 [] {
                                                   for (int step = 0; step < 300; ++step)
                                                     varying(16 * (1 + step % 7),
                                                             step % 3 == 0 ? left : right);
                                                 }},
                                                {"recursion", [] { branch(16); }},
                                                {"stacks", on_other_stacks},
                                                {"plugins", plugins},
                                                {"late", late}};
  cases.at(argv[1])();
  MPI_Finalize();
}
