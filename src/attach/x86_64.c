#include <asm/perf_regs.h>
#include <errno.h>
#include <sys/syscall.h>

#include "attach/thread_copy.h"
#include "base/array.h"

/* The kernel's ERESTARTNOHAND: the call starts again, unless a signal handler runs first. */
enum { RESTART_UNLESS_HANDLED = 514 };

const uint64_t thread_copy_perf_registers =
    ((2ULL << PERF_REG_X86_IP) - 1) | 0xffULL << PERF_REG_X86_R8;
const bool thread_copy_can_resume_calls = true;

void thread_copy_load_perf(struct thread_copy *snapshot, const uint64_t *words)
{
    static const int order[] = {REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
                                REG_RBP, REG_RSP, REG_RIP, REG_R8,  REG_R9,  REG_R10,
                                REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    for (size_t i = 0; i < COUNT_OF(order); i++)
        snapshot->context.uc_mcontext.gregs[order[i]] = (greg_t)words[i];
}

uint64_t thread_copy_load_traced(struct thread_copy *snapshot,
                                 const struct user_regs_struct *registers)
{
    const struct user_regs_struct *r = registers;
    thread_copy_load_perf(snapshot, (uint64_t[]){r->rax, r->rbx, r->rcx, r->rdx, r->rsi, r->rdi,
                                                 r->rbp, r->rsp, r->rip, r->r8, r->r9, r->r10,
                                                 r->r11, r->r12, r->r13, r->r14, r->r15});
    snapshot->in_kernel = (int64_t)r->orig_rax >= 0;
    return r->rsp;
}

bool thread_copy_resume_call(struct user_regs_struct *registers)
{
    /* A close that was interrupted has closed all the same. */
    if ((int64_t)registers->orig_rax < 0 || (int64_t)registers->rax != -EINTR ||
        registers->orig_rax == SYS_close)
        return false;
    registers->rax = (uint64_t)-RESTART_UNLESS_HANDLED;
    return true;
}
