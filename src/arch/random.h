/* Safe in a signal handler. */
#ifndef HOOKLINE_ARCH_RANDOM_H
#define HOOKLINE_ARCH_RANDOM_H

#include <linux/random.h>

#include "arch/clock.h"

/* For a name that another user must not guess. It is only the time where the kernel refuses. */
static inline uint64_t random_word(void)
{
    uint64_t word = clock_ns(CLOCK_MONOTONIC);
    RAW_CALL(SYS_getrandom, &word, sizeof word, GRND_NONBLOCK);
    return word;
}

#endif
