#include "runtime/calls/early_calls.h"

#include <stdatomic.h>

#include "runtime/calls/arc_table.h"

enum { ARC_LIMIT = 16384, MOST_PROBES = 64 };

static struct early_arc {
    _Atomic uint64_t caller, callee, count;
} arcs[ARC_LIMIT];
static _Atomic uint64_t lost_count;
static atomic_bool any; /* most programs never touch the pages of `arcs` */

void early_calls_add(uint64_t caller, uint64_t callee)
{
    any = true;
    for (size_t probe = 0; probe < MOST_PROBES; probe++) {
        struct early_arc *arc = &arcs[(arc_hash(caller, callee) + probe) % ARC_LIMIT];
        uint64_t none = 0;
        if (!arc->callee && atomic_compare_exchange_strong(&arc->callee, &none, callee))
            arc->caller = caller;
        if (arc->callee == callee && arc->caller == caller) {
            arc->count++;
            return;
        }
    }
    lost_count++;
}

void early_calls_hand_over(early_call_receiver *receive)
{
    if (!atomic_exchange(&any, false))
        return;
    for (struct early_arc *arc = arcs; arc < arcs + ARC_LIMIT; arc++)
        if (arc->count)
            receive(arc->caller, arc->callee, atomic_exchange(&arc->count, 0));
    if (lost_count)
        receive(0, 0, atomic_exchange(&lost_count, 0));
}
