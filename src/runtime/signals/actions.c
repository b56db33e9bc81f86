#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/signals/signal_set.h"
#include "runtime/signals/signals.h"

/* glibc's own name for sigaction, which sanitizers do not wrap. */
extern int __sigaction(int number, const struct sigaction *action, struct sigaction *previous);

INTERPOSED(sigaction)
INTERPOSED(signal)
INTERPOSED(sysv_signal)

/* The program's action is replaced by switching between two copies, so that a handler never has to
 * wait for a writer that it may have interrupted. */
struct taken_signal {
    signal_handler *handler;
    struct sigaction actions[2];
    atomic_uint version;
};

static struct taken_signal taken[NSIG];

/* The signals whose handler's mask differs from the program's in the sample signal. */
static _Atomic uint64_t altered_masks;
static atomic_bool avoiding_alternate_stacks;

bool signal_is_taken(int number)
{
    return number > 0 && number < NSIG && taken[number].handler;
}

static struct sigaction program_action(int number)
{
    return taken[number].actions[taken[number].version % 2];
}

static void remember_action(int number, const struct sigaction *action)
{
    taken[number].actions[(taken[number].version + 1) % 2] = *action;
    taken[number].version++;
}

static int install(int number, struct sigaction *previous)
{
    struct sigaction ours = {.sa_sigaction = taken[number].handler,
                             .sa_flags = SA_SIGINFO | SA_RESTART};
    /* Samples never arrive inside a system call, so restarting is the program's choice. */
    struct sigaction theirs = program_action(number);
    if (theirs.sa_handler != SIG_DFL && theirs.sa_handler != SIG_IGN &&
        !(theirs.sa_flags & SA_RESTART))
        ours.sa_flags &= ~SA_RESTART;
    if (!avoiding_alternate_stacks)
        ours.sa_flags |= SA_ONSTACK;
    /* A handler of the program that interrupted ours might never return to it. */
    signal_set_store(&ours.sa_mask, UINT64_MAX);
    return __sigaction(number, &ours, previous);
}

bool signal_take(int number, signal_handler *handler)
{
    taken[number].handler = handler;
    if (install(number, &taken[number].actions[taken[number].version % 2]) != 0)
        taken[number].handler = NULL;
    return taken[number].handler;
}

bool signal_forward(int number, siginfo_t *info, void *context)
{
    struct sigaction action = program_action(number);
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN)
        return action.sa_handler == SIG_IGN;
    if (action.sa_flags & SA_RESETHAND)
        remember_action(number, &(struct sigaction){.sa_handler = SIG_DFL});
    uint64_t mask = signal_set_load(&((ucontext_t *)context)->uc_sigmask) |
                    signal_set_load(&action.sa_mask) |
                    (action.sa_flags & SA_NODEFER ? 0 : signal_bit(number));
    signal_mask_change(SIG_SETMASK, mask);
    action.sa_sigaction(number, info, context);
    return true;
}

/* Handlers are sampled like other code, except on an alternate stack that a sample might overflow.
 * Returns whether it changed the mask. */
static bool adapt_mask(struct sigaction *action)
{
    uint64_t mask = signal_set_load(&action->sa_mask);
    bool block = avoiding_alternate_stacks && action->sa_flags & SA_ONSTACK;
    uint64_t adapted = block ? mask | signal_bit(SAMPLE_SIGNAL) : mask & ~signal_bit(SAMPLE_SIGNAL);
    signal_set_store(&action->sa_mask, adapted);
    return adapted != mask;
}

void signals_avoid_alternate_stacks(void)
{
    if (atomic_exchange(&avoiding_alternate_stacks, true))
        return;
    int saved_errno = errno;
    install(SAMPLE_SIGNAL, NULL);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (!signal_is_taken(number) && __sigaction(number, NULL, &action) == 0 &&
            adapt_mask(&action) && __sigaction(number, &action, NULL) == 0)
            altered_masks ^= signal_bit(number);
    }
    errno = saved_errno;
}

static int pass_action_on(int number, const struct sigaction *action, struct sigaction *previous)
{
    struct sigaction adapted;
    bool altered = false;
    if (action) {
        adapted = *action;
        altered = adapt_mask(&adapted);
    }
    int result = next_sigaction()(number, action ? &adapted : NULL, previous);
    if (result != 0)
        return result;
    if (previous && altered_masks & signal_bit(number))
        signal_set_store(&previous->sa_mask,
                         signal_set_load(&previous->sa_mask) ^ signal_bit(SAMPLE_SIGNAL));
    if (altered)
        altered_masks |= signal_bit(number);
    else if (action)
        altered_masks &= ~signal_bit(number);
    return 0;
}

/* A vfork child resets its actions while it still shares our memory. */
static bool hiding(void)
{
    return signal_is_taken(SAMPLE_SIGNAL) && process.pid == RAW_CALL(SYS_getpid);
}

static struct sigaction exchange_action(int number, const struct sigaction *action)
{
    struct sigaction previous = program_action(number);
    if (action) {
        remember_action(number, action);
        install(number, NULL);
    }
    return previous;
}

EXPORT int sigaction(int number, const struct sigaction *restrict action,
                     struct sigaction *restrict previous)
{
    if (!hiding())
        return next_sigaction()(number, action, previous);
    if (!signal_is_taken(number))
        return pass_action_on(number, action, previous);
    struct sigaction before = exchange_action(number, action);
    if (previous)
        *previous = before;
    return 0;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags,
                                __typeof__(signal) next)
{
    if (handler == SIG_ERR || number <= 0 || number >= NSIG || !hiding())
        return next(number, handler);
    if (!signal_is_taken(number)) {
        altered_masks &= ~signal_bit(number);
        return next(number, handler);
    }
    return exchange_action(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags})
        .sa_handler;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return set_handler(number, handler, SA_RESTART, next_signal());
}

EXPORT sighandler_t sysv_signal(int number, sighandler_t handler)
{
    return set_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER), next_sysv_signal());
}

/* What `signal` means to a program compiled as strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return sysv_signal(number, handler);
}
