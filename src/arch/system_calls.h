/* Which system call, if any, a signal's context has just returned from. It is safe in a handler. */
#ifndef HOOKLINE_ARCH_SYSTEM_CALLS_H
#define HOOKLINE_ARCH_SYSTEM_CALLS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>

enum { NO_SYSTEM_CALL = -1, UNKNOWN_SYSTEM_CALL = -2 };

struct finished_call {
    long number;
    uint64_t second_argument;
};

/* The page before that of an instruction may be unmapped. */
static inline bool code_is_readable_before(uint64_t pc, uint64_t bytes)
{
    return pc % 4096 >= bytes;
}

#if defined(__x86_64__)

enum { ARCH_PERF_PC_REGISTER = 8 };

/* `syscall` leaves its return address in rcx and the flags in r11. Its number is gone, but libc
 * sets that with the instruction before. */
static inline struct finished_call arch_finished_call(const ucontext_t *context)
{
    enum { MOVE_TO_EAX = 0xb8, XOR = 0x31, EAX_WITH_EAX = 0xc0, SYSCALL_BYTES = 2 };
    const greg_t *registers = context->uc_mcontext.gregs;
    uint64_t pc = (uint64_t)registers[REG_RIP], after_call = (uint64_t)registers[REG_RCX];
    if (after_call != pc && after_call != pc + SYSCALL_BYTES) /* the second is to be restarted */
        return (struct finished_call){NO_SYSTEM_CALL, 0};
    struct finished_call call = {UNKNOWN_SYSTEM_CALL, (uint64_t)registers[REG_RSI]};
    if (after_call != pc || !code_is_readable_before(pc, 7))
        return call;
    const uint8_t *code = (const uint8_t *)pc;
    if (code[-7] == MOVE_TO_EAX && !code[-4] && !code[-3])
        call.number = code[-6] | code[-5] << 8;
    else if (code[-4] == XOR && code[-3] == EAX_WITH_EAX)
        call.number = SYS_read;
    return call;
}

#else

enum { ARCH_PERF_PC_REGISTER = 32 };

static inline struct finished_call arch_finished_call(const ucontext_t *context)
{
    const uint32_t supervisor_call = 0xd4000001;
    const mcontext_t *machine = &context->uc_mcontext;
    if (!code_is_readable_before(machine->pc, 4) ||
        ((const uint32_t *)machine->pc)[-1] != supervisor_call)
        return (struct finished_call){NO_SYSTEM_CALL, 0};
    return (struct finished_call){(long)machine->regs[8], machine->regs[1]};
}

#endif

#endif
