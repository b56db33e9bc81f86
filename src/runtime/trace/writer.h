/* One thread's end of its trace ring. It never waits: what finds no room is counted. Only that
 * thread uses it, and not in a signal handler. */
#ifndef HOOKLINE_RUNTIME_TRACE_WRITER_H
#define HOOKLINE_RUNTIME_TRACE_WRITER_H

#include <stdbool.h>
#include <stddef.h>

#include "format/trace.h"

enum { HELD_START_LIMIT = 64, REGION_END_BYTES = 11, PREFETCH_BYTES = 256 };

struct thread;
struct regions;

struct trace_writer {
    struct trace_ring *ring;
    uint64_t capacity, written_bytes;
    uint64_t full_at_bytes; /* as of our last look at the keeper's count */
    uint64_t ticks;         /* of the last step */

    /* The outer open regions are in the trace, and room is kept for their ends. The inner ones are
     * held back while the process is paused or the ring is full. */
    uint64_t written_regions, held_regions;
    uint64_t held_starts[HELD_START_LIMIT];
    uint64_t pause_clock;
    uint32_t last_sited_node; /* nodes are numbered in the order of their first beginnings */
};

/* The slot's, made if need be; NULL if it is not traced. */
struct trace_writer *trace_writer_of(struct thread *thread);

/* Just after a region has begun, and just before one ends. */
void trace_region_begin(struct regions *regions, uint64_t now);
void trace_region_end(struct regions *regions, uint64_t now);

static inline bool trace_has_room(struct trace_writer *writer, unsigned entries)
{
    uint64_t needed = writer->written_bytes + (uint64_t)entries * MOST_ENTRY_BYTES +
                      writer->written_regions * REGION_END_BYTES;
    if (needed > writer->full_at_bytes)
        writer->full_at_bytes =
            __atomic_load_n(&writer->ring->drained_bytes, __ATOMIC_ACQUIRE) + writer->capacity;
    return needed <= writer->full_at_bytes;
}

static inline uint64_t trace_step(struct trace_writer *writer, uint64_t ticks)
{
    uint64_t step = ticks - writer->ticks;
    writer->ticks = ticks;
    return step;
}

/* There must be room. */
static inline void trace_put(struct trace_writer *writer, enum entry_type type,
                             const uint64_t *numbers, size_t count)
{
    uint8_t *bytes = writer->ring->bytes;
    size_t capacity = writer->capacity, first = writer->written_bytes & (capacity - 1), at = first;
    /* MPI's next store to a peer would queue behind one of ours that missed the cache. */
    __builtin_prefetch(bytes + ((first + PREFETCH_BYTES) & (capacity - 1)), 1);
    bytes[at++] = (uint8_t)type;
#pragma GCC unroll 6
    for (size_t i = 0; i < count; i++) {
        uint64_t number = numbers[i];
        for (; number > 127; number >>= 7)
            bytes[at++] = (uint8_t)(number | 128);
        bytes[at++] = (uint8_t)number;
    }
    for (size_t beyond = capacity; beyond < at; beyond++)
        bytes[beyond - capacity] = bytes[beyond];
    writer->written_bytes += at - first;
    __atomic_store_n(&writer->ring->written_bytes, writer->written_bytes, __ATOMIC_RELEASE);
}

#define TRACE_PUT(writer, type, ...)                                                               \
    trace_put(writer, type, (const uint64_t[]){__VA_ARGS__},                                       \
              sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

#endif
