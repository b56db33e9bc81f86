/* GCC calls mcount and __fentry__ behind its own back: the function's arguments are still in their
 * registers, and the stack may have any alignment. */
#include <cpuid.h>

#include "runtime/calls/calls.h"

/* XSAVE's components that hold xmm, ymm and zmm 0 to 15, and where the last of them ends. */
enum { VECTOR_COMPONENTS = 0x46, VECTOR_STATE_BYTES = 1664, XSAVE_HEADER_BYTES = 64 };
enum { LEGACY_STATE_BYTES = 512 };

/* The answer is kept, because a virtual machine traps the question. */
static bool has_xsave(void)
{
    static _Atomic unsigned features;
    unsigned eax, ebx, ecx, edx;
    if (!features) {
        __cpuid(1, eax, ebx, ecx, edx);
        features = ecx | 1;
    }
    return features & bit_OSXSAVE;
}

static __attribute__((noinline)) void count_keeping_vectors(uint64_t caller, uint64_t callee)
{
    _Alignas(64) volatile uint64_t state[VECTOR_STATE_BYTES / 8];
    if (!has_xsave()) {
        __asm__ volatile("fxsave64 %0" : "=m"(state)::"memory");
        calls_count_new(caller, callee);
        __asm__ volatile("fxrstor64 %0" ::"m"(state) : "memory");
        return;
    }
    for (unsigned word = 0; word < XSAVE_HEADER_BYTES / 8; word++)
        state[LEGACY_STATE_BYTES / 8 + word] = 0;
    __asm__ volatile("xsave64 %0" : "+m"(state) : "a"(VECTOR_COMPONENTS), "d"(0) : "memory");
    calls_count_new(caller, callee);
    __asm__ volatile("xrstor64 %0" ::"m"(state), "a"(VECTOR_COMPONENTS), "d"(0) : "memory");
}

static __attribute__((used)) void count_call(uint64_t caller, uint64_t callee)
{
    if (!calls_count_known(caller, callee))
        count_keeping_vectors(caller, callee);
}

/* `find_caller` puts the function's return address in %rdi, from beneath our frame at %rbp. */
#define ENTRY(name, find_caller)                                                                   \
    __asm__(".pushsection .text\n.p2align 4\n"                                                     \
            ".globl " name "\n.type " name ", @function\n" name ":\n"                              \
            ".cfi_startproc\n"                                                                     \
            "endbr64\n"                                                                            \
            "push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset %rbp, -16\n"                           \
            "mov %rsp, %rbp\n.cfi_def_cfa_register %rbp\n"                                         \
            "push %rax; push %rcx; push %rdx; push %rsi; push %rdi\n"                              \
            "push %r8; push %r9; push %r10; push %r11\n"                                           \
            "and $-16, %rsp\n" find_caller "\n"                                                    \
            "mov 8(%rbp), %rsi\n"                                                                  \
            "call count_call\n"                                                                    \
            "lea -72(%rbp), %rsp\n"                                                                \
            "pop %r11; pop %r10; pop %r9; pop %r8\n"                                               \
            "pop %rdi; pop %rsi; pop %rdx; pop %rcx; pop %rax\n"                                   \
            "pop %rbp\n.cfi_def_cfa %rsp, 8\n.cfi_restore %rbp\n"                                  \
            "ret\n"                                                                                \
            ".cfi_endproc\n.size " name ", . - " name "\n.popsection")

/* After the function's prologue. */
ENTRY("hookline_internal_mcount", "mov (%rbp), %rdi; mov 8(%rdi), %rdi");

/* Before it. In a nested function GCC pushes the static chain around the call, and the instruction
 * that we return to is then `pop %r10`. */
ENTRY("hookline_internal_fentry", "mov 8(%rbp), %rsi; mov 16(%rbp), %rdi\n"
                                  "cmpw $0x5a41, (%rsi); cmove 24(%rbp), %rdi");
