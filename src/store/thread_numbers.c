#include "store/thread_numbers.h"

#include "arch/clock.h"

#define HELPER_CPU_NS (20 * NS_PER_MS)

static void find_workers(thread_numbers *threads)
{
    uint64_t busiest_ns = 0;
    ARRAY_EACH (thread, threads)
        busiest_ns = thread->cpu_ns > busiest_ns ? thread->cpu_ns : busiest_ns;
    /* The helper threads of MPI use a few milliseconds, which is a fair share of a brief run. */
    ARRAY_EACH (thread, threads)
        thread->working |= thread->cpu_ns >= busiest_ns / (thread->cpu_ns < HELPER_CPU_NS ? 3 : 50);
}

void thread_numbers_add(thread_numbers *threads, const struct image *image)
{
    for (size_t slot = 0; slot < image->slots.count; slot++) {
        const struct image_owner *owner = &image->slots.items[slot];
        const struct thread_item *item = image_item(owner, STREAM_THREAD, 0);
        if (!item)
            continue;
        ARRAY_EXTEND(threads, slot + 1);
        threads->items[slot].cpu_ns += item->cpu_ns;
        threads->items[slot].working |= item->joined_team || owner->streams[STREAM_REGIONS].count;
    }
    find_workers(threads);
    uint16_t next = 0;
    for (int leading = 1; leading >= 0; leading--)
        ARRAY_EACH (thread, threads)
            if ((thread->working || thread == threads->items) == leading)
                thread->number = next++;
}
