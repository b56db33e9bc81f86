/* The routes of one thread's busy kinds of allocation. Only that thread uses them. */
#ifndef HOOKLINE_RUNTIME_HEAP_ROUTES_H
#define HOOKLINE_RUNTIME_HEAP_ROUTES_H

#include "runtime/heap/quick_path.h"

struct heap_routes {
    uint64_t stack_bottom, stack_top;
    uint32_t count;
    struct heap_route *routes; /* few threads need any */
};

/* For each thread that takes over the gauges, since a route is read without a check. */
void heap_routes_reset(struct heap_routes *routes, struct heap_gauge *gauges, uint64_t stack_bottom,
                       uint64_t stack_top);

/* Reserves the gauge for the callers of this call, if there is room and the stack is known. */
void heap_routes_learn(struct heap_routes *routes, struct heap_gauge *gauge,
                       struct unwinder *unwinder, struct call_site call);

#endif
