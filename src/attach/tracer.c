#include "attach/tracer.h"

#include <elf.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "arch/clock.h"
#include "attach/target.h"
#include "link/proc.h"

enum { STACK_BYTES = 65536, WAIT_OPTIONS = WEXITED | WNOHANG | __WALL | __WNOTHREAD };

/* Of the thread's CPU time, since one that waits for a core shows nothing of its habits. */
#define PROBATION_NS (10 * NS_PER_MS)
#define SPARED_NS (100 * NS_PER_MS)

/* A request about a thread that is not traced does nothing, but a filter refuses it first. */
bool tracer_is_allowed(int tid)
{
    return thread_copy_can_resume_calls && ptrace(PTRACE_INTERRUPT, tid, 0, 0) != 0 &&
           errno == ESRCH;
}

void tracer_request(int tid)
{
    if (ptrace(PTRACE_SEIZE, tid, 0, 0) == 0)
        ptrace(PTRACE_INTERRUPT, tid, 0, 0);
}

static bool copy_thread(int tid, struct thread_copy *snapshot)
{
    static char stack[STACK_BYTES];
    struct user_regs_struct registers;
    struct iovec set = {&registers, sizeof registers};
    if (ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &set) != 0 || set.iov_len != sizeof registers)
        return false;
    if (thread_copy_resume_call(&registers))
        ptrace(PTRACE_SETREGSET, tid, NT_PRSTATUS, &set);
    *snapshot = (struct thread_copy){.stack = stack};
    struct iovec to = {stack, sizeof stack};
    struct iovec from = {(void *)thread_copy_load_traced(snapshot, &registers), sizeof stack};
    ssize_t copied = process_vm_readv(tid, &to, 1, &from, 1, 0);
    snapshot->stack_bytes = copied > 0 ? (size_t)copied : 0;
    return true;
}

bool tracer_is_waiting(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WAIT_OPTIONS | WNOWAIT) == 0;
}

int tracer_collect(struct thread_copy *snapshot)
{
    for (;;) {
        /* A stop that is not waited for keeps its signal, even if we are killed now. */
        siginfo_t event = {0};
        if (waitid(P_ALL, 0, &event, WAIT_OPTIONS | WNOWAIT) != 0 || !event.si_pid)
            return 0;
        int tid = event.si_pid;
        if (event.si_code != CLD_TRAPPED) {
            waitid(P_PID, (id_t)tid, &event, WAIT_OPTIONS); /* passes the death on to its parent */
            continue;
        }
        bool copied = copy_thread(tid, snapshot);
        long signal = event.si_status >> 8 == PTRACE_EVENT_STOP ? 0 : event.si_status;
        if (ptrace(PTRACE_DETACH, tid, 0, signal) != 0)
            return 0;
        if (copied)
            return tid;
    }
}

static bool may_end_short(long call)
{
    return call == SYS_write || call == SYS_writev || call == SYS_sendto || call == SYS_sendmsg ||
           call == SYS_sendfile || call == SYS_recvfrom || call == SYS_recvmsg;
}

bool tracer_must_spare(struct transfer_history *history, int pid, int tid, long call,
                       uint64_t cpu_ns)
{
    char name[48], text[512];
    snprintf(name, sizeof name, "task/%d/io", tid);
    proc_read(pid, name, text, sizeof text);
    uint64_t bytes = target_field(text, "rchar:") + target_field(text, "wchar:");
    uint64_t calls = target_field(text, "syscr:") + target_field(text, "syscw:");
    bool is_first = !history->spared_until_ns;
    uint64_t until_ns = is_first ? cpu_ns + PROBATION_NS : history->spared_until_ns;
    if (may_end_short(call) ||
        (!is_first && bytes - history->bytes > (calls - history->calls) * PIPE_BUF))
        until_ns = cpu_ns + SPARED_NS;
    *history = (struct transfer_history){bytes, calls, until_ns};
    return cpu_ns < until_ns;
}
