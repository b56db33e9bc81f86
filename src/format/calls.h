/* Exact counts of calls, from programs that their compiler has instrumented. */
#ifndef HOOKLINE_FORMAT_CALLS_H
#define HOOKLINE_FORMAT_CALLS_H

#include <stdint.h>

enum call_source {
    CALLS_FROM_PG = 0,    /* mcount and its kin, which miss the calls that were inlined */
    CALLS_FROM_HOOKS = 1, /* -finstrument-functions */
    CALL_SOURCE_COUNT
};

/* Of STREAM_CALL_ARCS. A slot owns the stream, or the process for threads that have no slot. Equal
 * keys add up. Calls that found no room have MARKER_DROPPED for a callee. */
struct call_arc_item {
    uint64_t caller; /* the frame of the return address less one, or a marker */
    uint64_t callee; /* a frame in the function, outside any code that is inlined there */
    uint64_t count;
    uint32_t source;
    uint32_t unused;
};

#endif
