/* Each counter samples itself into a ring: its total so far, and the instruction. The ring's
 * mapping keeps it alive, so it needs no descriptor. It sends no signal, since one raised in the
 * kernel would cut a system call short; the sampler's signal reads the rings on each tick. */
#include "runtime/sample/counters.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "runtime/core/process.h"
#include "runtime/core/thread.h"
#include "runtime/sample/sources.h"

/* The margin is for what the kernel writes while the ring is being read. */
enum { LEAST_RING_BYTES = 16384, MARGIN_BYTES = 1024 };

static struct counter_list wanted;
static size_t page_bytes, ring_bytes;

void counters_prepare(void)
{
    int saved_errno = errno;
    if (process.settings.counters && process_takes_samples())
        counter_list_add(&wanted, process.settings.counters);
    page_bytes = getauxval(AT_PAGESZ);
    ring_bytes = page_bytes > LEAST_RING_BYTES ? page_bytes : LEAST_RING_BYTES;
    errno = saved_errno;
}

void counters_open(struct counters *counters, uint32_t slot)
{
    if (!wanted.count || !sample_tree_open(&counters->sums, &process.arena, STREAM_COUNTS, slot))
        return;
    struct counter_item items[COUNTER_LIMIT];
    for (size_t i = 0; i < wanted.count; i++) {
        items[i] = (struct counter_item){.weight = wanted.items[i].weight};
        memcpy(items[i].name, wanted.items[i].name, sizeof items[i].name);
    }
    arena_set_flag(&process.arena, PROCESS_HAS_COUNTERS);
    struct stream stream = stream_open(&process.arena, STREAM_COUNTERS, slot, sizeof *items);
    counters->items = stream_append(&stream, items, wanted.count, NEED_ESSENTIAL);
}

static struct perf_event_mmap_page *map_ring(const struct counter *counter, int tid)
{
    long descriptor = counter->known ? counter_open(&counter->event, tid) : -1;
    if (descriptor < 0)
        return NULL;
    long page =
        RAW_CALL(SYS_mmap, 0, page_bytes + ring_bytes, PROT_READ, MAP_SHARED, descriptor, 0);
    RAW_CALL(SYS_close, descriptor);
    return raw_call_failed(page) ? NULL : (void *)page;
}

struct opening {
    struct counters *counters;
    int tid;
};

static int map_rings(void *argument)
{
    const struct opening *opening = argument;
    for (size_t i = 0; i < wanted.count; i++)
        opening->counters->rings[i].page = map_ring(&wanted.items[i], opening->tid);
    return 0;
}

void counters_start(struct counters *counters, const struct thread_item *thread)
{
    if (!counters->items || atomic_exchange(&counters->busy, true))
        return;
    memset(counters->rings, 0, sizeof counters->rings);
    counters->region_ticks = thread->region_ticks;
    with_own_descriptors(map_rings, &(struct opening){counters, thread->tid},
                         threads_were_several());
    for (size_t i = 0; i < wanted.count; i++)
        counters->items[i].refusals += !counters->rings[i].page;
    counters->busy = false;
}

/* Moves `at` past the next sample, going back in time. Returns false if there is none by `end`. */
static bool read_sample(const struct counter_ring *ring, uint64_t *at, uint64_t end,
                        struct counter_sample *sample)
{
    const volatile uint64_t *data = (const void *)((const char *)ring->page + page_bytes);
    while ((int64_t)(end - *at) >= (int64_t)sizeof *sample) {
        uint64_t words[sizeof *sample / sizeof *data];
        for (size_t i = 0; i < sizeof words / sizeof *words; i++)
            words[i] = data[(*at / sizeof *data + i) & (ring_bytes / sizeof *data - 1)];
        memcpy(sample, words, sizeof *sample);
        if (!sample->header.size)
            return false;
        *at += sample->header.size;
        if (sample->header.type == PERF_RECORD_SAMPLE && sample->header.size == sizeof *sample)
            return true;
    }
    return false;
}

/* Each sample takes the events since the one before it; the oldest also those of any overwritten.
 */
static void collect_ring(struct counters *counters, uint32_t place, struct unwinder *unwinder)
{
    struct counter_ring *ring = &counters->rings[count_place_counter(place)];
    struct counter_item *item = &counters->items[count_place_counter(place)];
    uint64_t at = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    uint64_t new_bytes = ring->head - at, most_bytes = ring_bytes - MARGIN_BYTES;
    uint64_t end = at + (new_bytes < most_bytes ? new_bytes : most_bytes);
    ring->head = at;
    struct counter_sample sample, older, before = ring->last;
    if (!read_sample(ring, &at, end, &sample))
        return;
    ring->last = sample;
    if (process_is_paused())
        return;
    item->enabled_ns += saturating_difference(sample.enabled_ns, before.enabled_ns);
    item->running_ns += saturating_difference(sample.running_ns, before.running_ns);
    for (bool more = true; more; sample = older) {
        more = read_sample(ring, &at, end, &older) && older.count <= sample.count &&
               older.count >= before.count;
        if (!more)
            older = before;
        sample_tree_sum(&counters->sums, place, unwind_frame_at(unwinder, sample.pc))->count +=
            saturating_difference(sample.count, older.count);
    }
}

void counters_collect(struct counters *counters, const struct thread_item *thread,
                      struct unwinder *unwinder)
{
    if (!counters->items || atomic_exchange(&counters->busy, true))
        return;
    bool doubtful = counters->region_ticks != thread->region_ticks;
    counters->region_ticks = thread->region_ticks;
    for (uint32_t i = 0; i < wanted.count; i++)
        if (counters->rings[i].page)
            collect_ring(counters, count_place(i, thread->region, doubtful), unwinder);
    counters->busy = false;
}

void counters_stop(struct counters *counters)
{
    if (!counters->items || atomic_exchange(&counters->busy, true))
        return; /* another thread is ending the process */
    for (size_t i = 0; i < wanted.count; i++) {
        if (counters->rings[i].page)
            RAW_CALL(SYS_munmap, counters->rings[i].page, page_bytes + ring_bytes);
        counters->rings[i].page = NULL;
    }
    counters->busy = false;
}
