/* Address ranges that may nest or overlap. Add them all, sort once, then search. */
#ifndef HOOKLINE_SYMBOLS_SPANS_H
#define HOOKLINE_SYMBOLS_SPANS_H

#include <stdint.h>

#include "base/array.h"

struct span {
    uint64_t start, end;
    uint64_t reach; /* the greatest end among this span and those before it */
    uint32_t value;
    uint32_t outer; /* one more than the index of the last earlier span to cover `start`, or 0 */
};

/* A zeroed one is empty; free(spans.items) releases it. */
typedef ARRAY(struct span) span_list;

/* An empty range is left out. */
void spans_add(span_list *spans, uint64_t start, uint64_t end, size_t value);
void spans_sort(span_list *spans);

/* The spans that hold `address`, the latest start first, then NULL. */
const struct span *spans_find(const span_list *spans, uint64_t address);
const struct span *spans_find_next(const span_list *spans, const struct span *previous,
                                   uint64_t address);

/* The bounds of the gap around an address that no span holds: 0 and UINT64_MAX at the extremes. */
uint64_t spans_gap_start(const span_list *spans, uint64_t address);
uint64_t spans_gap_end(const span_list *spans, uint64_t address);

#endif
