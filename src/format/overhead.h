/* What the recording notes of its own cost. The merge makes an estimate of it. */
#ifndef HOOKLINE_FORMAT_OVERHEAD_H
#define HOOKLINE_FORMAT_OVERHEAD_H

#include <stdint.h>

enum { UNIT_COST_READS = 64, UNIT_COST_SYSTEM_CALLS = 4 };

/* Timed as a process starts. All are 0 in a record that has no such figures. */
struct unit_costs {
    uint64_t reads_ticks;        /* of UNIT_COST_READS reads of the clock of regions */
    uint64_t system_calls_ticks; /* of UNIT_COST_SYSTEM_CALLS trivial ones */
    uint64_t hypervisor_ticks;   /* of one visit to it; next to nothing without one */
    uint64_t start_ticks;        /* of starting the recording */
};

/* Of a thread: what its other streams do not tell. */
struct own_work {
    uint64_t signals, interrupts; /* the second are those that only the task clock caused */
    uint64_t handler_ns;
    uint64_t heap_records, heap_ticks;
    uint64_t waits, openmp_locks;
};

#endif
