#include "analysis/mpi_job.h"
#include "arch/clock.h"
#include "unit.h"

enum { STEPS = 400, WORLD = 7, WORK = 11, BARRIER = 12 };

#define STEP_NS (10 * NS_PER_MS + 7)

/* Each step is work and then a barrier. The late rank works for 9 ms of it, and the others for 4.
 * They leave the barrier up to 0.9 ms apart, which is too much to share one verdict. */
static struct mpi_process make_rank(int rank, int rank_count, int late_rank)
{
    struct mpi_process process = {
        .rank = rank, .item = {.world_rank = rank, .world_size = rank_count}, .is_present = true};
    ARRAY_PUSH(&process.groups, WORLD);
    struct mpi_caller *caller = ARRAY_ADD(&process.callers);
    caller->level = SPAN_FIRST_LEVEL;
    uint64_t left_ns = NS_PER_S, waited_ns = 0;
    for (uint32_t step = 0; step < STEPS; step++) {
        uint64_t begun_ns = NS_PER_S + step * STEP_NS;
        uint64_t entered_ns = begun_ns + (rank == late_rank ? 9 : 4) * NS_PER_MS;
        struct span work = {left_ns, entered_ns, 0, SPAN_OUTSIDE, 0};
        left_ns = begun_ns + STEP_NS - (uint64_t)(rank % 2) * 900 * NS_PER_US;
        waited_ns += left_ns - entered_ns;
        ARRAY_PUSH(&caller->spans, (struct mpi_span){.span = work, .addressed = ADDRESSED_GROUP});
        ARRAY_PUSH(&caller->spans,
                   (struct mpi_span){.span = {entered_ns, left_ns, 1, SPAN_GROUP, 0},
                                     .target = WORLD,
                                     .posted_ns = entered_ns,
                                     .sequence = step,
                                     .source = PEER_NONE});
        ARRAY_PUSH(&caller->seen,
                   (struct span){work.start_ns, work.end_ns, WORK, SPAN_SEEN_THROUGHOUT, 0});
    }
    ARRAY_PUSH(&caller->sites, (struct site_time){0});
    ARRAY_PUSH(&caller->sites, (struct site_time){BARRIER, waited_ns});
    return process;
}

static void thinned_ranks_of_a_large_group_blame_the_late_one(void **state)
{
    (void)state;
    enum { RANKS = 1500, LATE = 1000, LIMIT = 200 };
    struct mpi_job job = {0};
    for (int rank = 0; rank < RANKS; rank++) {
        struct mpi_process process = make_rank(rank, RANKS, LATE);
        mpi_process_thin(&process, LIMIT);
        assert_in_range(process.callers.items[0].spans.count, LIMIT / 2, LIMIT + 1);
        ARRAY_PUSH(&job.processes, process);
    }
    mpi_job_find_waits(&job);
    ARRAY_EACH (process, &job.processes) {
        uint64_t blamed_ns = 0;
        ARRAY_EACH (wait, &process->waits.waits)
            blamed_ns += wait->for_rank == LATE && wait->meanwhile == WORK ? wait->ns : 0;
        uint64_t planted_ms = process->rank == LATE ? 0 : 5 * STEPS;
        assert_in_range(blamed_ns / NS_PER_MS, planted_ms * 9 / 10, planted_ms * 11 / 10);
    }
    mpi_job_free(&job);
}

static void thinning_keeps_each_calls_partners(void **state)
{
    (void)state;
    struct mpi_process process = make_rank(0, 2, 1);
    struct mpi_caller *caller = process.callers.items;
    ARRAY_EACH (item, &caller->spans) {
        item->span.detail = SPAN_PARTNERS;
        item->target = caller->partners.count;
        ARRAY_PUSH(&caller->partners, 1);
        ARRAY_PUSH(&caller->partners, (uint32_t)item->span.end_ns);
    }
    mpi_process_thin(&process, 100);
    assert_in_range(caller->spans.count, 50, 101);
    assert_int_equal(caller->partners.count, 2 * caller->spans.count);
    ARRAY_EACH (item, &caller->spans)
        assert_int_equal(caller->partners.items[item->target + 1], (uint32_t)item->span.end_ns);
    mpi_process_free(&process);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thinned_ranks_of_a_large_group_blame_the_late_one),
        cmocka_unit_test(thinning_keeps_each_calls_partners),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
