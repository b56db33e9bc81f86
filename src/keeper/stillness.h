/* Sees from outside which threads have not run since the last look, and what they sleep on. */
#ifndef HOOKLINE_KEEPER_STILLNESS_H
#define HOOKLINE_KEEPER_STILLNESS_H

#include "arena/arena.h"

/* A zeroed one is ready. */
struct still_thread {
    struct stillness *told; /* in the arena, once the thread has been still */
    uint64_t samples, turns, looked_ticks, busy_ticks;
};

void stillness_look(struct still_thread *thread, const struct arena *arena,
                    const struct thread_item *item, uint32_t slot, uint64_t now_ticks);

#endif
