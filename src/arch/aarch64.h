#ifndef HOOKLINE_ARCH_AARCH64_H
#define HOOKLINE_ARCH_AARCH64_H

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* The first Linux, as major * 1000 + minor, whose CPU timers wait for a system call to return. */
#define ARCH_DEFERRED_TIMERS_SINCE 5016

static inline long arch_system_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

static inline void arch_increment(uint64_t *count)
{
    __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
}

static inline uint64_t arch_counter(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

/* The architecture fixes the rate of the generic timer. */
static inline bool arch_counter_is_invariant(void)
{
    return true;
}

/* A program has no instruction that is sure to reach it. */
static inline void arch_visit_hypervisor(void)
{
}

static inline uint64_t arch_context_sp(const ucontext_t *context)
{
    return context->uc_mcontext.sp;
}

enum { TRAP_INVALID = 0x100, TRAP_DIVISION = 0x200, TRAP_OVERFLOW = 0x400, TRAP_ALL = 0x700 };

/* For this thread and those that it starts. Most of these processors have no traps. */
static inline bool arch_set_float_traps(unsigned traps)
{
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"((control & ~(uint64_t)TRAP_ALL) | traps));
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return (control & TRAP_ALL) == traps;
}

/* A program cannot step itself here. */
static inline unsigned arch_begin_untrapped_step(ucontext_t *context)
{
    (void)context;
    return 0;
}

static inline void arch_end_untrapped_step(ucontext_t *context, unsigned traps)
{
    (void)context, (void)traps;
}

/* Where the kernel's signal frame begins, given the handler's arguments. */
static inline char *arch_signal_frame(void *info, ucontext_t *context)
{
    (void)context;
    return info;
}

/* Enters a handler as the kernel does, with a copy of the signal frame that lies `shift` away. */
static inline _Noreturn void arch_enter_handler(uintptr_t handler, int number, char *info,
                                                char *context, intptr_t shift, void *trampoline)
{
    /* Wide vector registers are saved in extra space, to which one record points. */
    const uint32_t extra_magic = 0x45585401;
    ucontext_t *copy = (ucontext_t *)(context + shift);
    struct record {
        uint32_t magic, bytes;
        char *extra;
    } *record = (struct record *)copy->uc_mcontext.__reserved;
    for (; record->magic; record = (struct record *)((char *)record + record->bytes))
        if (record->magic == extra_magic)
            record->extra += shift;
    register long x0 __asm__("x0") = number;
    register char *x1 __asm__("x1") = info + shift;
    register ucontext_t *x2 __asm__("x2") = copy;
    register void *x3 __asm__("x3") = trampoline;
    register uint64_t x4 __asm__("x4") = copy->uc_mcontext.regs[29];
    register uintptr_t x16 __asm__("x16") = handler;
    __asm__ volatile("mov sp, x1; mov x30, x3; mov x29, x4; br x16"
                     :
                     : "r"(x0), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x16)
                     : "memory");
    __builtin_unreachable();
}

#endif
