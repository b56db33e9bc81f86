#ifndef HOOKLINE_ARCH_X86_64_H
#define HOOKLINE_ARCH_X86_64_H

#include <cpuid.h>
#include <stdbool.h>
#include <stdint.h>

/* The first Linux, as major * 1000 + minor, whose CPU timers wait for a system call to return. */
#define ARCH_DEFERRED_TIMERS_SINCE 5010

static inline long arch_system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static inline uint64_t arch_counter(void)
{
    return __builtin_ia32_rdtsc();
}

/* Whether the counter keeps its rate whatever the core's clock and sleep state. */
static inline bool arch_counter_is_invariant(void)
{
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && (edx & (1U << 8));
}

#endif
