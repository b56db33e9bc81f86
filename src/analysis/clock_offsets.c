/* How far each node's clock is from the first rank's. No rank leaves a meeting before another has
 * entered it, which bounds the offset from both sides, and all leave at nearly the same time. */
#include "analysis/mpi_job.h"
#include "arch/clock.h"
#include "base/alloc.h"

/* Ranks leave MPI_Init this far apart even on one clock. */
#define RAGGED_EXIT_NS ((int64_t)(5 * NS_PER_MS))

struct bounds {
    int64_t least_ns, most_ns;
    ARRAY(int64_t) exit_gaps_ns;
};

struct node_clock {
    struct bounds by_collectives, by_ends; /* MPI_Init and MPI_Finalize are a last resort */
    int64_t offset_ns;
    uint64_t error_ns;
};

static void narrow(struct bounds *bounds, const struct mpi_meeting *own,
                   const struct mpi_meeting *first)
{
    int64_t least_ns = (int64_t)(own->entered_ns - first->left_ns);
    int64_t most_ns = (int64_t)(own->left_ns - first->entered_ns);
    if (!bounds->exit_gaps_ns.count || least_ns > bounds->least_ns)
        bounds->least_ns = least_ns;
    if (!bounds->exit_gaps_ns.count || most_ns < bounds->most_ns)
        bounds->most_ns = most_ns;
    ARRAY_PUSH(&bounds->exit_gaps_ns, (int64_t)(own->left_ns - first->left_ns));
}

static void compare(struct node_clock *clock, const struct mpi_process *process,
                    const struct mpi_process *first)
{
    ARRAY_EACH (own, &process->meetings) {
        bool is_end = own->number == MEETING_INIT || own->number == MEETING_FINALIZE;
        ARRAY_EACH (theirs, &first->meetings)
            if (own->number == theirs->number)
                narrow(is_end ? &clock->by_ends : &clock->by_collectives, own, theirs);
    }
}

static int rising(const void *first, const void *second)
{
    return COMPARE(*(const int64_t *)first, *(const int64_t *)second);
}

static uint64_t distance(int64_t a, int64_t b)
{
    return a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a;
}

/* Clocks that drift make the bounds cross; the error then covers the drift. */
static void estimate(struct node_clock *clock)
{
    struct bounds *bounds =
        clock->by_collectives.exit_gaps_ns.count ? &clock->by_collectives : &clock->by_ends;
    if (!bounds->exit_gaps_ns.count)
        return;
    ARRAY_SORT(&bounds->exit_gaps_ns, rising);
    int64_t offset_ns = bounds->exit_gaps_ns.items[bounds->exit_gaps_ns.count / 2];
    if (bounds->least_ns <= 0 && bounds->most_ns >= 0 && distance(offset_ns, 0) < RAGGED_EXIT_NS)
        offset_ns = 0;
    else if (bounds->least_ns <= bounds->most_ns)
        offset_ns = offset_ns < bounds->least_ns  ? bounds->least_ns
                    : offset_ns > bounds->most_ns ? bounds->most_ns
                                                  : offset_ns;
    uint64_t below_ns = distance(offset_ns, bounds->least_ns),
             above_ns = distance(offset_ns, bounds->most_ns);
    clock->offset_ns = offset_ns;
    clock->error_ns = below_ns > above_ns ? below_ns : above_ns;
}

static void shift(struct span *span, int64_t offset_ns)
{
    span->start_ns -= (uint64_t)offset_ns;
    span->end_ns -= (uint64_t)offset_ns;
}

static void apply(struct mpi_process *process, const struct node_clock *clock)
{
    process->clock_offset_ns = clock->offset_ns;
    process->clock_error_ns = clock->error_ns;
    ARRAY_EACH (caller, &process->callers) {
        ARRAY_EACH (item, &caller->spans) {
            shift(&item->span, clock->offset_ns);
            item->posted_ns -= (uint64_t)clock->offset_ns;
        }
        ARRAY_EACH (sighting, &caller->seen)
            shift(sighting, clock->offset_ns);
    }
}

void mpi_job_align_clocks(struct mpi_job *job)
{
    size_t node_count = job->nodes.texts.count;
    struct node_clock *clocks = alloc_zeroed(node_count, sizeof *clocks);
    const struct mpi_process *first = NULL;
    ARRAY_EACH (process, &job->processes) {
        if (!mpi_process_is_rank(process) || !process->meetings.count)
            continue;
        first = first ? first : process;
        if (process->node != first->node)
            compare(&clocks[process->node], process, first);
    }
    for (size_t node = 0; node < node_count; node++) {
        estimate(&clocks[node]);
        free(clocks[node].by_collectives.exit_gaps_ns.items);
        free(clocks[node].by_ends.exit_gaps_ns.items);
    }
    ARRAY_EACH (process, &job->processes)
        apply(process, &clocks[process->node]);
    free(clocks);
}
