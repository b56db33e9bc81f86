#include "runtime/trace/writer.h"

#include "runtime/core/process.h"
#include "runtime/core/thread.h"
#include "runtime/endings/last_words.h"
#include "runtime/mpi/tracing.h"

enum { LEAST_PAGE_BYTES = 4096 };

/* The first threads get the largest, so that many threads leave room for all else. */
static size_t ring_capacity(uint32_t earlier_rings)
{
    size_t limit = (size_t)1 << (63 - __builtin_clzll(process.arena.bytes));
    size_t share = earlier_rings < 2    ? 16
                   : earlier_rings < 10 ? 64
                   : earlier_rings < 42 ? 256
                                        : 2048;
    return limit / share > LEAST_PAGE_BYTES ? limit / share : LEAST_PAGE_BYTES;
}

struct trace_writer *trace_writer_of(struct thread *thread)
{
    struct trace_status *status = &process.arena.header->info.trace;
    struct trace_writer *writer = &thread->trace;
    if (writer->ring || !(status->flags & TRACE_FLAG_ON))
        return writer->ring ? writer : NULL;
    writer->capacity = ring_capacity(__atomic_load_n(&status->ring_count, __ATOMIC_RELAXED));
    struct stream stream = stream_open(&process.arena, STREAM_TRACE_RING, thread->slot, 1);
    writer->ring = stream_reserve(
        &stream, sizeof *writer->ring + writer->capacity + MOST_ENTRY_BYTES, NEED_DETAIL);
    if (!writer->ring) {
        __atomic_fetch_or(&status->flags, TRACE_FLAG_THREADS_MISSED, __ATOMIC_RELAXED);
        return NULL;
    }
    /* Page faults would otherwise fall among the events, and lengthen them. */
    for (size_t at = 0; at < writer->capacity; at += LEAST_PAGE_BYTES)
        writer->ring->bytes[at] = 0;
    writer->ring->capacity = writer->capacity;
    __atomic_fetch_add(&status->ring_count, 1, __ATOMIC_RELEASE);
    return writer;
}

static uint64_t *held_start(struct trace_writer *writer, uint64_t index)
{
    return &writer->held_starts[index < HELD_START_LIMIT ? index : HELD_START_LIMIT - 1];
}

/* Writes the beginnings that were held back, if any time has been measured since. */
static bool catch_up(struct regions *regions)
{
    struct trace_writer *writer = regions->trace;
    uint64_t pause_clock = process_pause_clock(), held = writer->held_regions;
    bool measured = pause_measured_between(writer->pause_clock, pause_clock);
    writer->pause_clock = pause_clock;
    if (!held || !measured || held > (uint64_t)(regions->top - regions->stack) ||
        !trace_has_room(writer, (unsigned)held))
        return measured;
    for (uint64_t i = 0; i < held; i++) {
        uint64_t step = trace_step(writer, *held_start(writer, i));
        TRACE_PUT(writer, ENTRY_BEGIN, step, (regions->top - held + 1)[i]->node);
    }
    writer->written_regions += held;
    writer->held_regions = 0;
    return true;
}

static void end_polls(void)
{
    if (thread_current && thread_current->mpi)
        tracing_end_polls(thread_current->mpi);
}

static void note_site(struct trace_writer *writer, uint32_t node)
{
    if (node <= writer->last_sited_node || !trace_has_room(writer, 1))
        return;
    writer->last_sited_node = node;
    uint64_t frame = last_words_calling_frame();
    if (frame)
        TRACE_PUT(writer, ENTRY_REGION_SITE, node, frame);
}

void trace_region_begin(struct regions *regions, uint64_t now)
{
    struct trace_writer *writer = regions->trace;
    end_polls();
    note_site(writer, (*regions->top)->node);
    if (!writer->held_regions)
        writer->pause_clock = process_pause_clock();
    *held_start(writer, writer->held_regions++) = now;
    catch_up(regions);
}

void trace_region_end(struct regions *regions, uint64_t now)
{
    struct trace_writer *writer = regions->trace;
    end_polls();
    bool measured = catch_up(regions);
    if (writer->held_regions) {
        writer->held_regions--;
        writer->ring->lost_events += measured;
    } else if (writer->written_regions) {
        uint64_t step = trace_step(writer, now);
        TRACE_PUT(writer, ENTRY_END, step);
        writer->written_regions--;
    }
}
