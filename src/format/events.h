/* What a thread records of page faults and of perf's counters. */
#ifndef HOOKLINE_FORMAT_EVENTS_H
#define HOOKLINE_FORMAT_EVENTS_H

#include <stdint.h>

/* It is stored in the room of a sample_node, so that one lookup table serves both. The first two
 * items of such a stream are special: item 1 takes what found no room. */
struct __attribute__((may_alias)) event_sum {
    uint64_t what;
    uint32_t place;
    uint32_t unused;
    uint64_t count;
    uint64_t ns;
};

/* In STREAM_FAULTS, `what` is one of these and `place` is a node of STREAM_SAMPLES. */
enum fault_kind {
    FAULT_FIRST = 0,        /* while the process's peak of resident memory grew */
    FAULT_REPEATED = 1,     /* while it did not */
    FAULT_RELEASE = 2,      /* calls that map or give back memory; it counts those after a fault */
    FAULT_HUGE_RELEASE = 3, /* the same, for a block that no thread's arena in glibc can hold */
    FAULT_UNPLACED = 4,     /* since the last sample that met a fault; item 0 counts them */
    FAULT_KIND_COUNT
};

enum { COUNTER_LIMIT = 16, COUNTER_NAME_BYTES = 80 };

/* Counters of one name add up, each event counting `weight` times. */
struct counter_item {
    char name[COUNTER_NAME_BYTES];
    uint64_t enabled_ns, running_ns; /* they differ if the kernel multiplexed it */
    uint32_t weight;
    uint32_t refusals; /* the number of threads that could not have it */
};

/* In STREAM_COUNTS, `what` is the frame of an instruction, and `place` is this. */
static inline uint32_t count_place(uint32_t counter, uint32_t region, uint32_t region_is_doubtful)
{
    return (region * 2 + region_is_doubtful) * COUNTER_LIMIT + counter;
}

static inline uint32_t count_place_counter(uint32_t place)
{
    return place % COUNTER_LIMIT;
}

/* Whether regions began or ended between the event and its being noticed. */
static inline uint32_t count_place_is_doubtful(uint32_t place)
{
    return place / COUNTER_LIMIT % 2;
}

static inline uint32_t count_place_region(uint32_t place)
{
    return place / COUNTER_LIMIT / 2;
}

#endif
