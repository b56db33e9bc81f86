/* Call stacks with their sampled costs, for the formats that are made of them. */
#ifndef HOOKLINE_EXCHANGE_STACKS_H
#define HOOKLINE_EXCHANGE_STACKS_H

#include "profile/tally.h"

enum stack_column { STACK_SAMPLES, STACK_CPU_NS, STACK_OFF_CPU_NS, STACK_CALLS, STACK_COLUMNS };

/* The keys are contexts. STACK_CALLS are those of regions and of MPI. tally_free must follow. */
void stacks_tally(struct tally *tally, const struct selection *selection);

static inline bool stack_was_sampled(const struct tally *tally, uint32_t context)
{
    return tally_at(tally, context, STACK_SAMPLES)->sum ||
           tally_at(tally, context, STACK_CPU_NS)->sum ||
           tally_at(tally, context, STACK_OFF_CPU_NS)->sum;
}

typedef ARRAY(const struct profile_frame *) frame_list;

/* Replaces the list with the context's frames, innermost first. */
void stack_frames(frame_list *frames, const struct profile *profile, uint32_t context);

/* Printable, and marked if it is a region, since those are often named after their functions. The
 * caller frees it. */
char *stack_function_name(const struct profile_function *function);

#endif
