// The entry points of the MPI functions that Sonde follows. Each is a plain jump, which leaves the
// arguments and the caller's frame as they are, whatever the function's prototype and whichever MPI
// library's types are in it.
#pragma once

#include <atomic>
#include <span>

#include "symbols/mpi_module.hpp"

/// The trampoline, which finds an entry's target and jumps there.
extern "C" void sonde_first_call();

namespace sonde::mpi {

/// Every thread that calls the function reads `target` and `next`. A thread that loads a library or
/// makes the first call writes them.
struct Entry {
  /// Where the entry point jumps: at first to the trampoline, and then to the wrapper.
  std::atomic<void (*)()> target;
  /// What the program would have called without Sonde: MPI's function, or another tool's.
  std::atomic<void*> next;
  const char* name;
  void (*entry_point)();
};

/// What libsonde-mpi-wrappers, which is built for one MPI library, offers to the entry points.
struct Wrappers {
  /// The function that measures the calls of `name` and passes them to `next`; or else `next`.
  void* (*wrap)(const char* name, void* next);
  /// Obeys MPI_Pcontrol.
  void (*control)(int level);
};

constexpr const char* another_library = symbols::another_mpi_library;

std::span<Entry* const> all_entries();

/// Puts the entry points in the place of MPI's functions, in the modules that have been loaded
/// since the last time. Any thread may call this function and note_limits().
void take_over() noexcept;

/// Tells the reports, once, what keeps Sonde from measuring exactly.
void note_limits() noexcept;

/// The assembly of an entry point. It leaves the address of the Entry in a scratch register,
/// and begins with a landing pad for processors that check indirect branches.
#if defined(__x86_64__)
#define SONDE_JUMP_VIA(entry) "endbr64\n movq " entry "@GOTPCREL(%rip), %r11\n jmp *(%r11)\n"
#elif defined(__aarch64__)
#define SONDE_JUMP_VIA(entry)                                            \
  "hint 34\n adrp x16, :got:" entry "\n ldr x16, [x16, :got_lo12:" entry \
  "]\n ldar x17, [x16]\n br x17\n"
#else
#error "Sonde follows MPI on x86-64 and AArch64"
#endif

#define SONDE_ASSEMBLY_FUNCTION(name, body)                                                  \
  asm(".pushsection .text\n .globl " name "\n .type " name ", %function\n .p2align 4\n" name \
      ":\n .cfi_startproc\n" body ".cfi_endproc\n .size " name ", . - " name "\n .popsection")

}  // namespace sonde::mpi
