/* The program sets and reads its signal actions as always; ours are put back over them. */
#include <errno.h>
#include <stdatomic.h>

#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/signals/signal_set.h"
#include "runtime/signals/signals.h"

/* glibc's own name for sigaction, which sanitizers do not wrap. */
extern int __sigaction(int number, const struct sigaction *action, struct sigaction *previous);

/* Its header marks it as deprecated, which is no reason to miss its calls. */
extern sighandler_t old_sigset(int number, sighandler_t handler) __asm__("sigset");

INTERPOSED(sigaction)
INTERPOSED(signal)
INTERPOSED(sysv_signal)

/* The program's action is replaced by switching between two copies, so that a handler never has to
 * wait for a writer that it may have interrupted. */
struct our_signal {
    signal_handler *handler;
    enum signal_cover cover;
    struct sigaction actions[2];
    atomic_uint version;
};

static struct our_signal ours[NSIG];

/* The signals whose handler's mask differs from the program's in the sample signal. */
static _Atomic uint64_t altered_masks;
static atomic_bool avoiding_alternate_stacks;

static const struct sigaction *program_action(int number)
{
    return &ours[number].actions[ours[number].version % 2];
}

static void remember_action(int number, const struct sigaction *action)
{
    ours[number].actions[(ours[number].version + 1) % 2] = *action;
    ours[number].version++;
}

static bool is_ours(int number, sighandler_t handler)
{
    return ours[number].handler && (void (*)(void))handler == (void (*)(void))ours[number].handler;
}

/* A handler of the program that interrupted ours might never return to it, so all are blocked. */
static int install_alone(int number, int flags, struct sigaction *previous)
{
    struct sigaction action = {.sa_sigaction = ours[number].handler,
                               .sa_flags = SA_SIGINFO | flags};
    signal_set_store(&action.sa_mask, UINT64_MAX);
    return __sigaction(number, &action, previous);
}

/* What is read back may be a sanitizer's stand-in for the program's handler, and must then stay in
 * between. */
static void cover_present_action(int number)
{
    enum signal_cover cover = ours[number].cover;
    struct sigaction action;
    if (cover == COVER_NONE || __sigaction(number, NULL, &action) != 0 ||
        action.sa_handler == SIG_IGN || is_ours(number, action.sa_handler) ||
        (action.sa_handler != SIG_DFL && cover == COVER_DEFAULT))
        return;
    remember_action(number, &action);
    if (action.sa_handler == SIG_DFL) {
        install_alone(number, SA_ONSTACK | SA_RESTART, NULL);
        return;
    }
    action.sa_sigaction = ours[number].handler;
    action.sa_flags &= (int)~SA_RESETHAND;
    action.sa_flags |= SA_SIGINFO | (cover == COVER_FAULT ? SA_ONSTACK : 0);
    __sigaction(number, &action, NULL);
}

void signal_cover(int number, enum signal_cover cover, signal_handler *handler)
{
    ours[number].handler = handler;
    ours[number].cover = cover;
    cover_present_action(number);
}

bool signal_is_covered(int number)
{
    return ours[number].cover != COVER_NONE;
}

void signal_uncover(int number)
{
    struct sigaction present;
    ours[number].cover = COVER_NONE;
    if (__sigaction(number, NULL, &present) == 0 && is_ours(number, present.sa_handler))
        __sigaction(number, program_action(number), NULL);
}

struct covered_action signal_take_action(int number)
{
    const struct sigaction *action = program_action(number);
    struct covered_action taken = {action->sa_sigaction, action->sa_flags & SA_ONSTACK};
    if (taken.handler && action->sa_flags & SA_RESETHAND) {
        remember_action(number, &(struct sigaction){.sa_handler = SIG_DFL});
        if (number != SAMPLE_SIGNAL)
            install_alone(number, SA_ONSTACK | SA_RESTART, NULL);
    }
    return taken;
}

void signal_resend_uncovered(int number, siginfo_t *info, void *context)
{
    signal_mask_change(SIG_SETMASK, UINT64_MAX);
    __sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    signal_set_store(&((ucontext_t *)context)->uc_sigmask, ~signal_bit(number));
    long pid = RAW_CALL(SYS_getpid), tid = RAW_CALL(SYS_gettid);
    /* Valgrind would take a fault that is sent this way for one in its own code. */
    if (process.under_valgrind || RAW_CALL(SYS_rt_tgsigqueueinfo, pid, tid, number, info) != 0)
        RAW_CALL(SYS_tgkill, pid, tid, number);
}

/* Samples never arrive inside a system call, so restarting is the program's choice. */
static int install_sample_handler(struct sigaction *previous)
{
    const struct sigaction *theirs = program_action(SAMPLE_SIGNAL);
    bool restart = theirs->sa_handler == SIG_DFL || theirs->sa_handler == SIG_IGN ||
                   theirs->sa_flags & SA_RESTART;
    return install_alone(SAMPLE_SIGNAL,
                         (restart ? SA_RESTART : 0) | (avoiding_alternate_stacks ? 0 : SA_ONSTACK),
                         previous);
}

bool sample_signal_take(signal_handler *handler)
{
    struct our_signal *sample = &ours[SAMPLE_SIGNAL];
    sample->handler = handler;
    if (install_sample_handler(&sample->actions[sample->version % 2]) != 0)
        sample->handler = NULL;
    return sample->handler;
}

void sample_signal_forward(siginfo_t *info, void *context)
{
    const struct sigaction *action = program_action(SAMPLE_SIGNAL);
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN)
        return;
    uint64_t mask = signal_set_load(&((ucontext_t *)context)->uc_sigmask) |
                    signal_set_load(&action->sa_mask) |
                    (action->sa_flags & SA_NODEFER ? 0 : signal_bit(SAMPLE_SIGNAL));
    signal_handler *handler = signal_take_action(SAMPLE_SIGNAL).handler;
    signal_mask_change(SIG_SETMASK, mask);
    if (handler)
        handler(SAMPLE_SIGNAL, info, context);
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
    install_sample_handler(NULL);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (number == SAMPLE_SIGNAL || __sigaction(number, NULL, &action) != 0)
            continue;
        if (is_ours(number, action.sa_handler))
            action = *program_action(number);
        if (action.sa_handler == SIG_DFL || !adapt_mask(&action))
            continue;
        __sigaction(number, &action, NULL);
        cover_present_action(number);
        altered_masks ^= signal_bit(number);
    }
    errno = saved_errno;
}

static bool hiding(int number)
{
    return ours[SAMPLE_SIGNAL].handler && number > 0 && number < NSIG;
}

/* A vfork child resets its actions while it still shares our memory, and must change none of it. */
static bool in_own_memory(void)
{
    return process.pid == RAW_CALL(SYS_getpid);
}

static void note_new_action(int number, bool mask_altered)
{
    if (mask_altered)
        altered_masks |= signal_bit(number);
    else
        altered_masks &= ~signal_bit(number);
    cover_present_action(number);
}

/* Our samples must not reach the program's handler even for a moment. */
static struct sigaction exchange_sample_action(const struct sigaction *action)
{
    struct sigaction previous = *program_action(SAMPLE_SIGNAL);
    if (action && in_own_memory()) {
        remember_action(SAMPLE_SIGNAL, action);
        install_sample_handler(NULL);
    }
    return previous;
}

EXPORT int sigaction(int number, const struct sigaction *restrict action,
                     struct sigaction *restrict previous)
{
    if (!hiding(number))
        return next_sigaction()(number, action, previous);
    if (number == SAMPLE_SIGNAL) {
        struct sigaction before = exchange_sample_action(action);
        if (previous)
            *previous = before;
        return 0;
    }
    struct sigaction adapted = action ? *action : (struct sigaction){0};
    bool mask_altered = action && adapt_mask(&adapted);
    if (next_sigaction()(number, action ? &adapted : NULL, previous) != 0)
        return -1;
    if (previous && is_ours(number, previous->sa_handler))
        *previous = *program_action(number);
    if (previous && altered_masks & signal_bit(number))
        signal_set_store(&previous->sa_mask,
                         signal_set_load(&previous->sa_mask) ^ signal_bit(SAMPLE_SIGNAL));
    if (action && in_own_memory())
        note_new_action(number, mask_altered);
    return 0;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags,
                                __typeof__(signal) next)
{
    if (handler == SIG_ERR || !hiding(number))
        return next(number, handler);
    if (number == SAMPLE_SIGNAL)
        return exchange_sample_action(&(struct sigaction){.sa_handler = handler, .sa_flags = flags})
            .sa_handler;
    sighandler_t previous = next(number, handler);
    if (is_ours(number, previous))
        previous = program_action(number)->sa_handler;
    if (previous != SIG_ERR && in_own_memory())
        note_new_action(number, false);
    return previous;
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

EXPORT sighandler_t bsd_signal(int number, sighandler_t handler)
{
    return signal(number, handler);
}

/* In terms of the calls above, so that it too sees only the program's own actions and mask. */
EXPORT sighandler_t old_sigset(int number, sighandler_t handler)
{
    sigset_t only, blocked;
    struct sigaction previous, action = {.sa_handler = handler};
    sigemptyset(&only);
    if (sigaddset(&only, number) != 0 ||
        sigaction(number, handler == SIG_HOLD ? NULL : &action, &previous) != 0)
        return SIG_ERR;
    sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &only, &blocked);
    return sigismember(&blocked, number) ? SIG_HOLD : previous.sa_handler;
}
