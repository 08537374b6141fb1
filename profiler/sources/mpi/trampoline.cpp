// sonde_first_call keeps every register that can hold an argument, asks sonde_resolve_entry() where
// to go, and jumps there with the stack as it found it.
#include "sources/mpi/entry.hpp"

#if defined(__x86_64__)
SONDE_ASSEMBLY_FUNCTION("sonde_first_call", R"(
  .hidden sonde_first_call
  endbr64
  .irp word, rax, rdi, rsi, rdx, rcx, r8, r9
    pushq %\word
    .cfi_adjust_cfa_offset 8
  .endr
  subq $128, %rsp
  .cfi_adjust_cfa_offset 128
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\n, 16 * \n(%rsp)
  .endr
  movq %r11, %rsi
  call sonde_resolve_entry
  movq %rax, %r11
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups 16 * \n(%rsp), %xmm\n
  .endr
  addq $128, %rsp
  .cfi_adjust_cfa_offset -128
  .irp word, r9, r8, rcx, rdx, rsi, rdi, rax
    popq %\word
    .cfi_adjust_cfa_offset -8
  .endr
  jmp *%r11
)");
#else
SONDE_ASSEMBLY_FUNCTION("sonde_first_call", R"(
  .hidden sonde_first_call
  hint 34
  stp x29, x30, [sp, -208]!
  .cfi_adjust_cfa_offset 208
  .cfi_rel_offset x29, 0
  .cfi_rel_offset x30, 8
  mov x29, sp
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    str x\n, [sp, 16 + 8 * \n]
    str q\n, [sp, 80 + 16 * \n]
  .endr
  mov x1, x16
  bl sonde_resolve_entry
  mov x17, x0
  .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    ldr x\n, [sp, 16 + 8 * \n]
    ldr q\n, [sp, 80 + 16 * \n]
  .endr
  ldp x29, x30, [sp], 208
  .cfi_adjust_cfa_offset -208
  .cfi_restore x29
  .cfi_restore x30
  br x17
)");
#endif
