#include "store/thread_numbers.h"

#include "arch/clock.h"
#include "base/alloc.h"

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

/* The first slot is the main thread's, unless the recording began on an OpenMP worker. */
static int by_precedence(const void *first, const void *second, void *threads)
{
    uint32_t slots[] = {*(const uint32_t *)first, *(const uint32_t *)second};
    uint64_t keys[2];
    for (int i = 0; i < 2; i++) {
        const struct numbered_thread *thread = (struct numbered_thread *)threads + slots[i];
        uint64_t class = thread->openmp_number ? 2 : slots[i] == 0 ? 0 : thread->working ? 1 : 3;
        keys[i] = class * SLOT_LIMIT + slots[i];
    }
    return COMPARE(keys[0], keys[1]);
}

/* A thread that knows its OpenMP number keeps it, and the rest fill the gaps in this order. */
static void give_numbers(thread_numbers *threads, const uint32_t *order)
{
    bool *taken = alloc_zeroed(threads->count, sizeof *taken);
    ARRAY_EACH (thread, threads) {
        uint32_t wish = thread->openmp_number;
        thread->number = wish && wish < threads->count && !taken[wish] ? (uint16_t)wish : 0;
        taken[thread->number] = thread->number != 0;
    }
    uint16_t next = 0;
    for (size_t i = 0; i < threads->count; i++) {
        struct numbered_thread *thread = &threads->items[order[i]];
        if (thread->number)
            continue;
        while (taken[next])
            next++;
        thread->number = next++;
    }
    free(taken);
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
        threads->items[slot].openmp_number = item->openmp_number;
        threads->items[slot].working |= item->joined_team || owner->streams[STREAM_REGIONS].count;
    }
    find_workers(threads);
    uint32_t *order = alloc_zeroed(threads->count, sizeof *order);
    for (uint32_t slot = 0; slot < threads->count; slot++)
        order[slot] = slot;
    qsort_r(order, threads->count, sizeof *order, by_precedence, threads->items);
    give_numbers(threads, order);
    free(order);
}
