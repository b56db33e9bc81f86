/* Guesses the caller of a frame that the unwind tables do not get past. */
#ifndef HOOKLINE_UNWIND_RECOVERY_H
#define HOOKLINE_UNWIND_RECOVERY_H

#include <stdint.h>

struct recovery {
    int64_t work_left;
};

static inline void recovery_charge(struct recovery *recovery, uint64_t work)
{
    recovery->work_left -= (int64_t)work;
}

#endif
