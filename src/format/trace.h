/* A trace: each thread puts entries into a ring in the arena, and the keeper moves them to a file.
 *
 * An entry is a byte for its type and then that type's numbers, seven bits to a byte, lowest first.
 * A `step` is the ticks since the thread's previous step, modulo 2^64. */
#ifndef HOOKLINE_FORMAT_TRACE_H
#define HOOKLINE_FORMAT_TRACE_H

#include <stdint.h>

#include "format/hash.h"

#define TRACE_SUFFIX ".trace"
#define TRACE_BLOCK_MAGIC 0x31544b48 /* HKT1 */

enum entry_type {
    ENTRY_BEGIN = 0,      /* step, region node */
    ENTRY_END = 1,        /* step */
    ENTRY_CALL = 2,       /* step to its start, step to its end, site, peer, tag, other bytes */
    ENTRY_POLL = 3,       /* the same, of one that found nothing */
    ENTRY_MORE_POLLS = 4, /* step to their end, count; they continue the last call */
    /* These two belong to the next call: peer, tag, channel, bytes, ticks from posting to call. */
    ENTRY_SEND = 5,
    ENTRY_RECEIVE = 6,
    /* Messages that were paused or lost: peer, tag, channel, count, ticks of the first's posting.
     */
    ENTRY_SKIPPED_SENDS = 7,
    ENTRY_SKIPPED_RECEIVES = 8,
    ENTRY_UNCOUNTED = 9,    /* ticks from which on skipped messages were too varied to count */
    ENTRY_REGION_SITE = 10, /* region node, the frame that first began it */
    ENTRY_TYPE_COUNT
};

enum { MOST_ENTRY_NUMBERS = 6, MOST_ENTRY_BYTES = 64 };

/* Added to peers and tags, so that the negative ones are brief too. */
enum { ENTRY_BIAS = 4 };

static inline unsigned entry_number_count(enum entry_type type)
{
    static const uint8_t counts[ENTRY_TYPE_COUNT] = {2, 1, 6, 6, 2, 5, 5, 5, 5, 1, 2};
    return counts[type];
}

/* The room of a STREAM_TRACE_RING chunk, which has no items and so stays out of records. The
 * counts of bytes only grow, and each has a cache line of its own. */
struct trace_ring {
    uint64_t written_bytes; /* always the end of an entry */
    uint64_t lost_events;
    uint64_t capacity; /* a power of two; MOST_ENTRY_BYTES of slack follow */
    uint64_t unused[7];
    uint64_t drained_bytes; /* the keeper's */
    uint64_t unused_too[7];
    uint8_t bytes[];
};

enum trace_flag {
    TRACE_FLAG_ON = 1 << 0,
    TRACE_FLAG_CUT = 1 << 1,            /* by the limit */
    TRACE_FLAG_DAMAGED = 1 << 2,        /* its file could not be written, or read, in full */
    TRACE_FLAG_THREADS_MISSED = 1 << 3, /* there was no room for their rings */
};

/* Of one program image. The keeper writes the last three. */
struct trace_status {
    uint32_t flags;
    uint32_t ring_count;
    uint64_t block_count;
    uint64_t lost_events;
    uint64_t stopped_ticks; /* when it was cut, or its file failed */
};

/* A trace file is a list of these, each followed by a zstd frame of one thread's next entries. */
struct trace_block {
    uint32_t magic;
    uint32_t slot;
    uint64_t image; /* by trace_image_key */
    uint32_t entry_bytes, stored_bytes;
    uint64_t checksum; /* of all before it, and of the frame */
};

static inline uint64_t trace_image_key(int pid, uint64_t started_epoch_ns)
{
    return hash_word(hash_word(1, started_epoch_ns), (uint64_t)pid);
}

static inline uint64_t trace_block_checksum(const struct trace_block *block, const void *stored)
{
    return hash_bytes(hash_bytes(0, block, offsetof(struct trace_block, checksum)), stored,
                      block->stored_bytes);
}

#endif
