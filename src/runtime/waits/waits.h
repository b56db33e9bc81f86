/* Times one thread's waits for other threads: exact sums by site, and a timeline of whom it waited
 * for. Only that thread calls these. */
#ifndef HOOKLINE_RUNTIME_WAITS_H
#define HOOKLINE_RUNTIME_WAITS_H

#include "arena/timeline.h"
#include "runtime/core/process.h"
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

static inline void site_open(struct sync_site *site, uint64_t ticks)
{
    site->paused_at_open = process_paused_ticks(ticks);
    site->opened_ticks = ticks;
}

/* Returns the measured ticks. In this order a reader may miss a call for a moment, but never counts
 * it twice. */
static inline uint64_t site_close(struct sync_site *site, const struct thread_item *item,
                                  uint64_t ticks)
{
    /* A worker hears late of its region's end, and pauses may have come since. */
    uint64_t paused =
        ticks == item->sync.released_ticks ? item->pauses.at_release : process_paused_ticks(ticks);
    uint64_t length =
        saturating_difference(ticks - paused, site->opened_ticks - site->paused_at_open);
    site->opened_ticks = 0;
    __atomic_store_n(&site->ticks, site->ticks + length, __ATOMIC_RELEASE);
    return length;
}

#endif
