/* Turns the trees of one program image into costs on the run's contexts. */
#ifndef HOOKLINE_MERGE_IMAGE_COSTS_H
#define HOOKLINE_MERGE_IMAGE_COSTS_H

#include "analysis/sightings.h"
#include "analysis/wait_sums.h"
#include "merge/contexts.h"
#include "merge/footprints.h"
#include "profile/schema.h"
#include "store/image.h"
#include "symbols/shelf.h"

struct slot_totals {
    uint64_t wall_ns, cpu_ns, sampled_ns;
    uint64_t samples, whole_samples, timed_samples;
    struct overhead overhead;
    sightings seen;
};

/* Of one process. Until the threads are numbered, `thread` fields hold slots. */
struct process_costs {
    ARRAY(struct io_cost) io;
    struct text_numbering io_names;
    ARRAY(struct stored_arc) arcs;
    uint64_t started_ns;
    uint64_t paused_ns;
    uint64_t paused_cpu_ns; /* of the recorded threads */
    struct cpu_time sampled;
    ARRAY(struct cost) costs;
    ARRAY(struct timed_sample) timeline;
    ARRAY(struct slot_totals) slots;
    struct footprints footprints;
    struct wait_sums thread_waits; /* for threads of the same process */
    struct mpi_process *mpi;       /* filled in, but not owned */
    struct trace_rows *trace;      /* the same */
};

void image_costs_add(struct process_costs *costs, struct contexts *contexts,
                     const struct image *image, struct symbol_shelf *shelf);
void process_costs_free(struct process_costs *costs);

#endif
