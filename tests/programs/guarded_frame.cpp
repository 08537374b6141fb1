// Calls entry points of libgomp with the caller's frame, above the arguments,
// read-only. A forwarder that stores arguments which it was never given crashes.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

#if defined(__x86_64__)
extern "C" void GOMP_taskwait();
extern "C" void GOMP_barrier();
extern "C" void GOMP_parallel();
extern "C" void GOMP_task();

namespace {

int calls = 0;
void body(void* /*data*/) { ++calls; }

/// The first two arguments are `body` and null, the third is `third`, and all others are zeros.
[[gnu::naked]] void call_on_stack(void (* /*body*/)(void*), void (* /*function*/)(), long /*third*/,
                                  char* /*stack*/) {
  asm("push %rbp; mov %rsp, %rbp; mov %rcx, %rsp; mov %rsi, %rax;"
      "xor %esi, %esi; xor %ecx, %ecx; mov $1, %r8d; xor %r9d, %r9d; call *%rax; leave; ret");
}

}  // namespace

int main() {
  constexpr std::size_t bytes = 1U << 20U;
  const auto page = static_cast<std::size_t>(::getpagesize());
  char* top = static_cast<char*>(::mmap(nullptr, bytes + page, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) +
              bytes;
  ::mprotect(top, page, PROT_READ);
  call_on_stack(body, GOMP_task, 0, top - 16);  // first, while GCC 5's last two arguments are zeros
  call_on_stack(body, GOMP_taskwait, 0, top);
  call_on_stack(body, GOMP_barrier, 0, top);
  call_on_stack(body, GOMP_parallel, 1, top);
  std::printf("%d calls\n", calls);
}
#else
int main() { std::puts("this processor is not known"); }
#endif
