/* A stretch of one thread's time, as a timeline of bounded size holds it.
 *
 * A timeline keeps only the spans that cover an instant: a multiple of 2^level nanoseconds on the
 * wall clock. When it is full, the level rises. So every long span stays, brief ones stay in
 * proportion to their time, and all threads and ranks keep what they did at the same instants. */
#ifndef HOOKLINE_FORMAT_SPAN_H
#define HOOKLINE_FORMAT_SPAN_H

#include <stdbool.h>
#include <stdint.h>

enum { SPAN_FIRST_LEVEL = 16, SPAN_LAST_LEVEL = 48 };

/* Items of a timeline begin with this, and come in the order of their ends. */
struct span {
    uint64_t start_ns, end_ns; /* since the epoch; an end of 0 marks a free item */
    uint32_t what;
    uint16_t detail;
    uint16_t level; /* the highest in a timeline is the timeline's */
};

/* In a timeline of samples, `what` is the leaf node, and the thread was seen at the span's end. */
enum { SPAN_SEEN_THROUGHOUT = 1 };

static inline bool span_covers_instant(uint64_t start_ns, uint64_t end_ns, unsigned level)
{
    return start_ns >> level < end_ns >> level;
}

/* The first one after `ns`. */
static inline uint64_t span_next_instant(uint64_t ns, unsigned level)
{
    return ((ns >> level) + 1) << level;
}

/* The time that a kept span stands for: its own, and that of the brief ones that were not kept. */
static inline uint64_t span_weight_ns(const struct span *span, unsigned level)
{
    uint64_t length_ns = span->end_ns - span->start_ns;
    return length_ns > 1ULL << level ? length_ns : 1ULL << level;
}

#endif
