/* Moves the entries in the threads' trace rings to the node's trace file. */
#include <zstd.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "keeper/keeper.h"

#define DRAIN_INTERVAL_NS (4 * NS_PER_MS)

/* Small blocks compress badly, so a ring is left alone until it holds this much or an eighth. */
enum { WORTHWHILE_BYTES = 65536 };

static struct trace_status *status_of(const struct watched *watched)
{
    return &watched->arena.header->info.trace;
}

static void find_rings(struct watched *watched)
{
    if (__atomic_load_n(&status_of(watched)->ring_count, __ATOMIC_ACQUIRE) <= watched->rings.count)
        return;
    for (struct chunk *chunk = NULL; (chunk = arena_next_chunk(&watched->arena, chunk));) {
        struct watched_ring found = {.ring = (struct trace_ring *)(chunk + 1)};
        uint64_t room = saturating_difference(chunk->bytes, sizeof *chunk + sizeof *found.ring);
        if (__atomic_load_n(&chunk->kind, __ATOMIC_ACQUIRE) != STREAM_TRACE_RING || !room)
            continue;
        found.slot = chunk->owner;
        found.capacity = found.ring->capacity;
        bool is_new = found.capacity && found.capacity <= room;
        ARRAY_EACH (known, &watched->rings)
            is_new &= known->ring != found.ring;
        if (is_new)
            ARRAY_PUSH(&watched->rings, found);
    }
}

static void drain_ring(struct keeper *keeper, struct watched *watched, struct watched_ring *own,
                       size_t bytes)
{
    size_t first = own->drained_bytes % own->capacity, bound = ZSTD_compressBound(bytes);
    size_t before_wrap = bytes < own->capacity - first ? bytes : own->capacity - first;
    struct trace_block *block = alloc_checked(malloc(sizeof *block + bound + bytes));
    char *stored = (char *)(block + 1), *entries = stored + bound;
    memcpy(entries, own->ring->bytes + first, before_wrap);
    memcpy(entries + before_wrap, own->ring->bytes, bytes - before_wrap);
    own->drained_bytes += bytes;
    __atomic_store_n(&own->ring->drained_bytes, own->drained_bytes, __ATOMIC_RELEASE);

    if (!keeper->trace.compressor)
        keeper->trace.compressor = alloc_checked(ZSTD_createCCtx());
    size_t stored_bytes =
        ZSTD_compressCCtx(keeper->trace.compressor, stored, bound, entries, bytes, 1);
    const struct process_info *info = &watched->arena.header->info;
    *block = (struct trace_block){.magic = TRACE_BLOCK_MAGIC,
                                  .slot = own->slot,
                                  .image = trace_image_key(info->pid, info->started_epoch_ns),
                                  .entry_bytes = (uint32_t)bytes,
                                  .stored_bytes =
                                      ZSTD_isError(stored_bytes) ? 0 : (uint32_t)stored_bytes};
    block->checksum = trace_block_checksum(block, stored);
    trace_file_append(keeper, block);
    status_of(watched)->block_count += !keeper->trace.stopped_by;
    free(block);
}

void tracing_drain(struct keeper *keeper, struct watched *watched, bool wholly)
{
    struct trace_status *status = status_of(watched);
    if (!(status->flags & TRACE_FLAG_ON) || status->stopped_ticks ||
        !(keeper->claim.folder || keeper->claim_is_pending))
        return;
    find_rings(watched);
    status->lost_events = 0;
    ARRAY_EACH (own, &watched->rings) {
        uint64_t bytes =
            __atomic_load_n(&own->ring->written_bytes, __ATOMIC_ACQUIRE) - own->drained_bytes;
        status->lost_events += own->ring->lost_events;
        if (bytes > own->capacity)
            __atomic_fetch_or(&status->flags, TRACE_FLAG_DAMAGED, __ATOMIC_RELAXED);
        else if (bytes && !keeper->trace.stopped_by &&
                 (wholly || bytes >= WORTHWHILE_BYTES || bytes >= own->capacity / 8))
            drain_ring(keeper, watched, own, bytes);
    }
    if (keeper->trace.stopped_by) {
        __atomic_fetch_or(&status->flags, keeper->trace.stopped_by, __ATOMIC_RELAXED);
        status->stopped_ticks = clock_moment(watched->arena.header->info.flags).ticks;
    }
}

void tracing_look(struct keeper *keeper)
{
    bool any_traced = false;
    ARRAY_EACH (watched, &keeper->watched) {
        if ((*watched)->done || !(status_of(*watched)->flags & TRACE_FLAG_ON))
            continue;
        tracing_drain(keeper, *watched, false);
        any_traced |= !status_of(*watched)->stopped_ticks;
    }
    trace_file_send(keeper, false);
    keeper->trace.due_ns = any_traced ? clock_ns(CLOCK_MONOTONIC) + DRAIN_INTERVAL_NS : UINT64_MAX;
}
