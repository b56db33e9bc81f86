/* Gets past gaps in the unwind tables by trial: the walk goes on from a guess, and comes back for
 * the next one unless it reaches the root. */
#ifndef HOOKLINE_UNWIND_RECOVERY_H
#define HOOKLINE_UNWIND_RECOVERY_H

#include "unwind/frame_setups.h"
#include "unwind/gap.h"

enum { RECOVERY_GAPS = 32 };

struct recovery {
    int64_t work_left; /* scanning one word of a stack is one unit */
    int64_t work_granted;
    int64_t work_wasted; /* lately, on recoveries that failed */
    uint32_t kernel_reads_before;
    uint32_t certain_depth;       /* of the trail at the first gap */
    uint32_t gap_count, gap_base; /* guesses below `gap_base` have been overwritten, and stand */
    struct frame_setups setups;
    struct gap gaps[RECOVERY_GAPS];
};

/* `in_program` says that the measured program is waiting for this unwinding. */
void recovery_begin(struct unwinder *unwinder, bool in_program);

/* Notes a gap at the last frame of the trail. `rule` is NULL unless only its base is missing. */
void recovery_open_gap(struct unwinder *unwinder, const struct rule *rule);

/* Sets the registers and the trail for the next guess. With none left, it takes all that was
 * guessed off the trail. */
bool recovery_next_guess(struct unwinder *unwinder);

/* Takes all that was guessed off the trail. */
void recovery_abandon(struct unwinder *unwinder);

/* While guessing: whether the frame in the registers, whose rule this is, is credible as the caller
 * of the one at `callee_address`. */
bool recovery_accepts(struct unwinder *unwinder, const struct rule *rule, uint64_t callee_address);

uint64_t recovery_work_left(const struct unwinder *unwinder);

static inline bool recovery_is_guessing(const struct recovery *recovery)
{
    return recovery->gap_count > 0;
}

static inline void recovery_charge(struct recovery *recovery, uint64_t work)
{
    recovery->work_left -= (int64_t)work;
}

#endif
