/* Programs block all signals and then wait for any. A blocked sample signal would cost the thread
 * its samples, and end up in the program's sigwait. */
#include <pthread.h>

#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/signals/signal_set.h"
#include "runtime/signals/signals.h"

INTERPOSED(sigprocmask)
INTERPOSED(pthread_sigmask)

static _Thread_local bool kept_unblocked;
static _Thread_local bool believed_blocked;
/* The real mask at that time. If any of it is unblocked later, then siglongjmp, setcontext or the
 * end of a handler has restored an earlier mask. */
static _Thread_local uint64_t blocked_with;

static void note_real_mask(void)
{
    blocked_with = believed_blocked ? signal_mask_change(SIG_BLOCK, 0) : 0;
    blocked_with &= ~signal_bit(SAMPLE_SIGNAL);
}

void sample_signal_unblock(void)
{
    kept_unblocked = true;
    /* One that is pending arrives at once, and must find the belief already set. */
    if (signal_mask_change(SIG_BLOCK, 0) & signal_bit(SAMPLE_SIGNAL)) {
        believed_blocked = true;
        note_real_mask();
        signal_mask_change(SIG_UNBLOCK, signal_bit(SAMPLE_SIGNAL));
    }
}

void sample_signal_inherit(bool blocked)
{
    believed_blocked = blocked;
    note_real_mask();
}

bool sample_signal_is_blocked(const ucontext_t *interrupted)
{
    if (!kept_unblocked || !believed_blocked)
        return false;
    uint64_t mask =
        interrupted ? signal_set_load(&interrupted->uc_sigmask) : signal_mask_change(SIG_BLOCK, 0);
    return !(blocked_with & ~mask);
}

void sample_signal_yield(siginfo_t *info, void *context)
{
    kept_unblocked = false;
    sigset_t *resumed = &((ucontext_t *)context)->uc_sigmask;
    signal_set_store(resumed, signal_set_load(resumed) | signal_bit(SAMPLE_SIGNAL));
    long pid = RAW_CALL(SYS_getpid);
    if (info->si_code == SI_TKILL)
        RAW_CALL(SYS_rt_tgsigqueueinfo, pid, RAW_CALL(SYS_gettid), SAMPLE_SIGNAL, info);
    else if (RAW_CALL(SYS_rt_sigqueueinfo, pid, SAMPLE_SIGNAL, info) != 0)
        RAW_CALL(SYS_kill, pid,
                 SAMPLE_SIGNAL); /* only the main thread may keep the sender's name */
}

static int change_mask(int how, const sigset_t *set, sigset_t *previous,
                       __typeof__(sigprocmask) next)
{
    if (!kept_unblocked)
        return next(how, set, previous);
    const uint64_t bit = signal_bit(SAMPLE_SIGNAL);
    bool was_blocked = sample_signal_is_blocked(NULL);
    believed_blocked = was_blocked;
    blocked_with = 0;
    sigset_t allowed;
    if (set) {
        allowed = *set;
        bool named = signal_set_load(set) & bit;
        if (how == SIG_SETMASK || (named && (how == SIG_BLOCK || how == SIG_UNBLOCK)))
            believed_blocked = named && how != SIG_UNBLOCK;
        if (how != SIG_UNBLOCK)
            signal_set_store(&allowed, signal_set_load(set) & ~bit);
    }
    int result = next(how, set ? &allowed : NULL, previous);
    note_real_mask();
    if (result == 0 && previous && was_blocked)
        signal_set_store(previous, signal_set_load(previous) | bit);
    return result;
}

EXPORT int sigprocmask(int how, const sigset_t *restrict set, sigset_t *restrict previous)
{
    return change_mask(how, set, previous, next_sigprocmask());
}

EXPORT int pthread_sigmask(int how, const sigset_t *restrict set, sigset_t *restrict previous)
{
    return change_mask(how, set, previous, next_pthread_sigmask());
}
