#include "runtime/heap/routes.h"

#include <stdatomic.h>

#include "arena/arena.h"

enum { ROUTE_LIMIT = 256 };

void heap_routes_reset(struct heap_routes *routes, struct heap_gauge *gauges, uint64_t stack_bottom,
                       uint64_t stack_top)
{
    for (size_t i = 0; routes->count && i < 1 << HEAP_GAUGE_BITS; i++)
        gauges[i].route = NULL;
    routes->count = 0;
    routes->stack_bottom = stack_bottom;
    routes->stack_top = stack_top;
}

void heap_routes_learn(struct heap_routes *routes, struct heap_gauge *gauge,
                       struct unwinder *unwinder, struct call_site call)
{
    if (gauge->route || routes->count == ROUTE_LIMIT || call.sp < routes->stack_bottom ||
        call.sp >= routes->stack_top)
        return;
    if (!routes->routes && !(routes->routes = pages_alloc(ROUTE_LIMIT * sizeof *routes->routes)))
        return;
    struct heap_route *route = &routes->routes[routes->count++];
    *route = (struct heap_route){.sp = call.sp, .return_address = call.return_address};
    struct frame_step step;
    while (route->depth < HEAP_ROUTE_DEPTH &&
           unwind_find_step(unwinder, call.return_address, &step) &&
           unwind_step_fits(&step, &call, routes->stack_top)) {
        unwind_take_step(&step, &call);
        const uint64_t *place = (const uint64_t *)(call.sp + (uint64_t)step.return_offset);
        route->callers[route->depth++] = (struct heap_caller){place, *place};
    }
    atomic_signal_fence(memory_order_seq_cst);
    gauge->route = route;
}
