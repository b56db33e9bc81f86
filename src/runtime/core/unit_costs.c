#include "runtime/core/unit_costs.h"

#include "arch/arch.h"
#include "runtime/core/process.h"

/* The quickest counts, since the first is cold and any may be preempted. */
enum { ATTEMPTS = 4 };

static void read_clock(void)
{
    for (int i = 1; i < UNIT_COST_READS; i++) {
        volatile uint64_t ticks = process_ticks();
        (void)ticks;
    }
}

static void call_system(void)
{
    for (int i = 0; i < UNIT_COST_SYSTEM_CALLS; i++)
        RAW_CALL(SYS_getppid);
}

static uint64_t least_ticks(void (*work)(void))
{
    uint64_t least = UINT64_MAX;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint64_t before = process_ticks();
        work();
        uint64_t ticks = process_ticks() - before;
        least = ticks < least ? ticks : least;
    }
    return least;
}

struct unit_costs unit_costs_measure(void)
{
    return (struct unit_costs){.reads_ticks = least_ticks(read_clock),
                               .system_calls_ticks = least_ticks(call_system),
                               .hypervisor_ticks = least_ticks(arch_visit_hypervisor)};
}
