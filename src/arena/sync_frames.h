/* Adds to a sample what its stack does not show: the code that started a worker's parallel region,
 * and the wait that the thread is in. It is safe in a signal handler. */
#ifndef HOOKLINE_ARENA_SYNC_FRAMES_H
#define HOOKLINE_ARENA_SYNC_FRAMES_H

#include "format/arena.h"
#include "unwind/unwind.h"

/* NULL for an unknown slot. */
typedef const struct thread_item *thread_finder(const void *context, uint32_t slot);

/* Returns the region node that the sample belongs beneath. */
uint32_t sync_frames_add(struct call_stack *stack, struct unwinder *unwinder,
                         const struct thread_item *thread, thread_finder *find,
                         const void *context);

#endif
