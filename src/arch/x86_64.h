#ifndef HOOKLINE_ARCH_X86_64_H
#define HOOKLINE_ARCH_X86_64_H

#include <cpuid.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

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

/* In one step as far as this thread's signal handlers can tell. */
static inline void arch_increment(uint64_t *count)
{
    __asm__("incq %0" : "+m"(*count));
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

/* A virtual machine's hypervisor has to answer this instruction. */
static inline void arch_visit_hypervisor(void)
{
    unsigned leaf = 0;
    __asm__ volatile("cpuid" : "+a"(leaf) : : "rbx", "rcx", "rdx");
}

static inline uint64_t arch_context_sp(const ucontext_t *context)
{
    return (uint64_t)context->uc_mcontext.gregs[REG_RSP];
}

/* The x87 unit is left alone: it reports a trap only at a later instruction, when the result is
 * already lost. */
enum { TRAP_INVALID = 1, TRAP_DIVISION = 4, TRAP_OVERFLOW = 8, TRAP_ALL = 0xd };
enum { ARCH_MASK_SHIFT = 7, ARCH_SINGLE_STEP = 0x100 };

/* A flag that is left raised would give the next trap the wrong name. */
static inline uint32_t arch_float_control_with(uint32_t control, unsigned traps)
{
    return (control | TRAP_ALL << ARCH_MASK_SHIFT) & ~(traps << ARCH_MASK_SHIFT | traps);
}

/* For this thread and those that it starts. Returns whether the processor can. */
static inline bool arch_set_float_traps(unsigned traps)
{
    uint32_t control; /* the built-in functions are absent under -mgeneral-regs-only */
    __asm__ volatile("stmxcsr %0" : "=m"(control));
    control = arch_float_control_with(control, traps);
    __asm__ volatile("ldmxcsr %0" ::"m"(control));
    return true;
}

/* Lets the interrupted instruction run without traps, and SIGTRAP follow it. Returns the traps to
 * put back then, or 0 if it cannot. */
static inline unsigned arch_begin_untrapped_step(ucontext_t *context)
{
    uint32_t *control = &context->uc_mcontext.fpregs->mxcsr;
    unsigned traps = TRAP_ALL & ~(*control >> ARCH_MASK_SHIFT);
    if (!(*control & traps))
        return 0;
    *control = arch_float_control_with(*control, 0);
    context->uc_mcontext.gregs[REG_EFL] |= ARCH_SINGLE_STEP;
    return traps;
}

static inline void arch_end_untrapped_step(ucontext_t *context, unsigned traps)
{
    uint32_t *control = &context->uc_mcontext.fpregs->mxcsr;
    *control = arch_float_control_with(*control, traps);
    context->uc_mcontext.gregs[REG_EFL] &= ~(greg_t)ARCH_SINGLE_STEP;
}

/* Where the kernel's signal frame begins, given the handler's arguments. */
static inline char *arch_signal_frame(void *info, ucontext_t *context)
{
    (void)info;
    return (char *)context - sizeof(void *);
}

/* Enters a handler as the kernel does, with a copy of the signal frame that lies `shift` away. */
static inline _Noreturn void arch_enter_handler(uintptr_t handler, int number, char *info,
                                                char *context, intptr_t shift, void *trampoline)
{
    (void)trampoline; /* the frame has it */
    ucontext_t *copy = (ucontext_t *)(context + shift);
    copy->uc_mcontext.fpregs = (fpregset_t)((char *)copy->uc_mcontext.fpregs + shift);
    __asm__ volatile("mov %0, %%rsp; jmp *%1"
                     :
                     : "r"(arch_signal_frame(info, copy)), "r"(handler), "D"(number),
                       "S"(info + shift), "d"(copy), "a"(0)
                     : "memory");
    __builtin_unreachable();
}

#endif
