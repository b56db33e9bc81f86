/* Signal sets as the kernel has them: one word. It is safe in a signal handler. */
#ifndef HOOKLINE_RUNTIME_SIGNAL_SET_H
#define HOOKLINE_RUNTIME_SIGNAL_SET_H

#include <signal.h>

#include "arch/arch.h"

static inline uint64_t signal_bit(int number)
{
    return 1ULL << (number - 1);
}

static inline uint64_t signal_set_load(const sigset_t *set)
{
    return set->__val[0];
}

static inline void signal_set_store(sigset_t *set, uint64_t signals)
{
    set->__val[0] = signals;
}

/* Returns the mask as it was. */
static inline uint64_t signal_mask_change(int how, uint64_t signals)
{
    uint64_t before = 0;
    RAW_CALL(SYS_rt_sigprocmask, how, &signals, &before, sizeof signals);
    return before;
}

#endif
