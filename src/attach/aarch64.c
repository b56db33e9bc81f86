#include <string.h>

#include "attach/thread_copy.h"

enum { WORD_SP = 31, WORD_PC = 32 };

const uint64_t thread_copy_perf_registers = (2ULL << WORD_PC) - 1;

/* By the time of the stop, the call's result has replaced its first argument. */
const bool thread_copy_can_resume_calls = false;

void thread_copy_load_perf(struct thread_copy *snapshot, const uint64_t *words)
{
    mcontext_t *context = &snapshot->context.uc_mcontext;
    memcpy(context->regs, words, sizeof context->regs);
    context->sp = words[WORD_SP];
    context->pc = words[WORD_PC];
}

uint64_t thread_copy_load_traced(struct thread_copy *snapshot,
                                 const struct user_regs_struct *registers)
{
    uint64_t words[WORD_PC + 1];
    memcpy(words, registers, sizeof words);
    thread_copy_load_perf(snapshot, words);
    return registers->sp;
}

bool thread_copy_resume_call(struct user_regs_struct *registers)
{
    (void)registers;
    return false;
}
