#include "views/overhead.h"

#include "arch/clock.h"

/* From both of these on, a part is worth lowering. */
#define HIGH_SHARE 0.02
#define HIGH_NS (20 * NS_PER_MS)

static const struct {
    const char *key, *name, *remedy;
} parts[OVERHEAD_PART_COUNT] = {
    [OVERHEAD_SAMPLES] = {"samples_s", "samples", "a lower --rate cuts that"},
    [OVERHEAD_REGIONS] = {"regions_s", "regions", "mark fewer short ones"},
    [OVERHEAD_MPI] = {"mpi_s", "MPI calls", NULL},
    [OVERHEAD_OPENMP] = {"openmp_s", "OpenMP and locks", NULL},
    [OVERHEAD_HEAP] = {"heap_s", "the heap", "--heap off saves that"},
    [OVERHEAD_IO] = {"io_s", "I/O", "--io off saves that"},
    [OVERHEAD_COUNTED_CALLS] = {"counted_calls_s", "counted calls", "instrument fewer files"},
    [OVERHEAD_START] = {"start_s", "start-up", NULL},
};

struct estimate {
    const struct profile_process *process;
    struct overhead overhead;
    uint64_t ns, run_ns;
};

/* Ranks wait for each other, so the one that pays most stands for the run. */
static struct estimate estimate_of(const struct report *report)
{
    struct estimate most = {.run_ns = selection_lifetime_ns(&report->selection)};
    ARRAY_EACH (process, &report->selection.processes) {
        uint64_t ns = overhead_total_ns(&(*process)->overhead);
        if (ns > most.ns)
            most = (struct estimate){*process, (*process)->overhead, ns, most.run_ns};
    }
    most.run_ns = most.run_ns > most.ns ? most.run_ns : most.ns;
    return most;
}

json_t *overhead_data(const struct report *report)
{
    struct estimate estimate = estimate_of(report);
    if (!estimate.process)
        return json_null();
    json_t *by_part = json_object(), *data = json_pack("{sb}", "estimated", true);
    for (int part = 0; part < OVERHEAD_PART_COUNT; part++)
        row_set_seconds(by_part, parts[part].key, estimate.overhead.ns[part]);
    row_set_seconds(data, "total_s", estimate.ns);
    row_set_share(data, "share", estimate.ns, estimate.run_ns);
    row_set_count_if(data, "rank", estimate.process->rank >= 0, (uint64_t)estimate.process->rank);
    json_object_set_new(data, "parts", by_part);
    return data;
}

void overhead_print_brief(struct page *page, const struct report *report)
{
    struct estimate estimate = estimate_of(report);
    if (!estimate.process)
        return;
    int largest = 0;
    for (int part = 1; part < OVERHEAD_PART_COUNT; part++)
        largest = estimate.overhead.ns[part] > estimate.overhead.ns[largest] ? part : largest;
    uint64_t largest_ns = estimate.overhead.ns[largest];
    bool is_high =
        largest_ns >= HIGH_NS && (double)largest_ns >= HIGH_SHARE * (double)estimate.run_ns;
    const char *remedy = is_high ? parts[largest].remedy : NULL;
    double percent = 100 * (double)estimate.ns / (double)estimate.run_ns;
    page_say(page, STYLE_PLAIN, "Overhead an estimated %.*f%% of the run, most for %s%s%s",
             percent < 0.1  ? 2
             : percent < 10 ? 1
                            : 0,
             percent, parts[largest].name, remedy ? "; " : "", remedy ? remedy : "");
}
