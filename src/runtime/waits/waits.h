/* Times one thread's waits for other threads: exact sums by site, and a timeline of whom it waited
 * for. Only that thread calls these. */
#ifndef HOOKLINE_RUNTIME_WAITS_H
#define HOOKLINE_RUNTIME_WAITS_H

#include "arena/timeline.h"
#include "runtime/waits/sites.h"

struct waits {
    struct known_site open;
    uint64_t next_instant_ticks; /* a wait that ends before it is not for the timeline */
    struct sites sites;
    struct timeline timeline;
};

/* A wait that is still open is forgotten: its end was never reported. */
void wait_begin(struct thread *thread, struct known_site site, uint64_t ticks);
void wait_end_for_lock(struct thread *thread, uint64_t ticks, uint16_t awaited_slot,
                       const void *lock, uint16_t first_holder);
void wait_forget(struct thread *thread);

static inline void wait_end(struct thread *thread, uint64_t ticks, uint16_t awaited_slot)
{
    wait_end_for_lock(thread, ticks, awaited_slot, NULL, NOBODY);
}

/* In this order a reader may miss a call for a moment, but never counts it twice. */
static inline void site_close(struct sync_site *site, uint64_t ticks)
{
    uint64_t length = saturating_difference(ticks, site->opened_ticks);
    site->opened_ticks = 0;
    __atomic_store_n(&site->ticks, site->ticks + length, __ATOMIC_RELEASE);
}

#endif
