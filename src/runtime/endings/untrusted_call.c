/* The function runs in a child that shares our memory, as after vfork, but has its own signal
 * actions and timer. So whatever befalls it ends only the child. */
#include "runtime/endings/untrusted_call.h"

#include <sched.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "arena/arena.h"
#include "format/ending.h"
#include "runtime/signals/signal_set.h"

/* glibc's own names, which neither we nor sanitizers wrap. */
extern int __sigaction(int number, const struct sigaction *action, struct sigaction *previous);
extern int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

enum { STACK_BYTES = 256 * 1024 };

struct call {
    void (*function)(void *);
    void *argument;
};

static void give_up(int number)
{
    RAW_CALL(SYS_exit, number);
}

static int run(void *argument)
{
    const struct call *call = argument;
    for (int number = 1; number < NSIG; number++)
        if (signal_is_crash(number) || number == SIGALRM) {
            __sigaction(number, &(struct sigaction){.sa_handler = give_up}, NULL);
            signal_mask_change(SIG_UNBLOCK, signal_bit(number));
        }
    struct itimerval limit = {.it_value.tv_sec = 1};
    if (RAW_CALL(SYS_setitimer, ITIMER_REAL, &limit, NULL) == 0)
        call->function(call->argument);
    return 0;
}

void untrusted_call(void (*function)(void *), void *argument)
{
    char *stack = pages_alloc(STACK_BYTES);
    if (!stack)
        return;
    uint64_t mask = signal_mask_change(SIG_SETMASK, UINT64_MAX);
    int child = __clone(run, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK,
                        &(struct call){function, argument});
    if (child > 0)
        RAW_CALL(SYS_wait4, child, NULL, __WALL, NULL);
    signal_mask_change(SIG_SETMASK, mask);
    pages_free(stack, STACK_BYTES);
}
