#include "runtime/waits/waits.h"

#include "arch/clock.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"

enum { TIMELINE_ITEMS = 2048 };

/* No floating point: the program may have set traps. */
static uint64_t scale(uint64_t value, uint64_t numerator, uint64_t denominator)
{
    return denominator ? (uint64_t)((unsigned __int128)value * numerator / denominator) : 0;
}

static void stamp(struct thread *thread, uint64_t start_ticks, uint64_t end_ticks,
                  struct sync_span item)
{
    struct waits *waits = &thread->waits;
    const struct process_info *info = &process.arena.header->info;
    if (!waits->timeline.stream.arena)
        timeline_open(&waits->timeline,
                      stream_open(&process.arena, STREAM_SYNC_TIMELINE, thread->slot, sizeof item),
                      TIMELINE_ITEMS);
    /* The rate of the whole run so far, as the merge will have it. */
    uint64_t run_ns = clock_ns(CLOCK_MONOTONIC) - info->started.ns;
    uint64_t run_ticks = process_ticks() - info->started.ticks;
    uint64_t end_ns =
        info->started_epoch_ns + scale(end_ticks - info->started.ticks, run_ns, run_ticks);
    item.span.start_ns = end_ns - scale(end_ticks - start_ticks, run_ns, run_ticks);
    item.span.end_ns = end_ns;
    timeline_add(&waits->timeline, &item.span);
    waits->next_instant_ticks =
        end_ticks +
        scale(span_next_instant(end_ns, waits->timeline.level) - end_ns, run_ticks, run_ns);
}

void wait_forget(struct thread *thread)
{
    if (thread->waits.open.site)
        thread->waits.open.site->opened_ticks = 0;
    thread->waits.open.site = NULL;
    thread->item->sync.waiting = SYNC_NONE;
    thread->item->sync.doubtful = false;
}

void wait_begin(struct thread *thread, struct known_site site, uint64_t ticks)
{
    if (thread->waits.open.site)
        wait_forget(thread);
    if (!site.site)
        return;
    thread->item->own_work.waits++;
    thread->waits.open = site;
    site_open(site.site, ticks);
    thread->item->wait.sync_ticks = ticks;
    thread->item->sync.waiting = site.site->kind;
}

void wait_end_for_lock(struct thread *thread, uint64_t ticks, uint16_t awaited_slot,
                       const void *lock, uint16_t first_holder)
{
    struct sync_site *site = thread->waits.open.site;
    if (!site)
        return;
    uint64_t start_ticks = ticks - site_close(site, thread->item, ticks);
    if (ticks >= thread->waits.next_instant_ticks && ticks > start_ticks)
        stamp(thread, start_ticks, ticks,
              (struct sync_span){{.what = thread->waits.open.index, .detail = awaited_slot},
                                 (uintptr_t)lock,
                                 first_holder,
                                 0});
    wait_forget(thread);
}
