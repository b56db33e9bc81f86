/* Counts a call for mcount, whose caller's arguments are still in the vector registers. */
#include <cpuid.h>

#include "runtime/calls/calls.h"
#include "runtime/core/export.h"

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

EXPORT void hookline_internal_count_call(uint64_t caller, uint64_t callee)
{
    if (!calls_count_known(caller, callee))
        count_keeping_vectors(caller, callee);
}
