#include "views/openmp_sums.h"

#include "format/hash.h"

/* Of one rank. Its serial time is the same whichever threads are chosen. */
struct rank_times {
    thread_times by_thread;
    uint64_t wall_ns, nested_ns;
};

/* Inlining and templates give one construct several addresses. */
static struct parallel_region *region_at(struct openmp_sums *sums, struct pair_numbering *places,
                                         const struct profile *profile, uint32_t context)
{
    struct user_place place = user_place_of(profile, context, false);
    uint32_t number = pair_number(places, hash_pair((uintptr_t)place.file, place.line),
                                  place.line ? place.function : (uint64_t)context << 32);
    ARRAY_EXTEND(&sums->regions, (size_t)number + 1);
    sums->regions.items[number].place = place;
    return &sums->regions.items[number];
}

static struct team_times *times_of(thread_times *times, size_t thread)
{
    ARRAY_EXTEND(times, thread + 1);
    return &times->items[thread];
}

static void add_time(struct team_times *times, const struct cost *cost)
{
    times->inside_ns += cost->metric == METRIC_TEAM_NS ? cost->value : 0;
    times->barrier_ns += cost->metric == METRIC_TEAM_BARRIER_NS ? cost->value : 0;
    times->lock_ns += cost->metric == METRIC_TEAM_LOCK_NS ? cost->value : 0;
}

static void add_cost(struct parallel_region *region, struct rank_times *rank,
                     const struct cost *cost, bool chosen)
{
    uint64_t nested_ns = cost->metric == METRIC_TEAM_NESTED_NS ? cost->value : 0;
    uint64_t wall_ns = cost->metric == METRIC_TEAM_WALL_NS ? cost->value : 0;
    region->calls += cost->metric == METRIC_TEAM_CALLS ? cost->value : 0;
    region->wall_ns += wall_ns;
    rank->wall_ns += wall_ns;
    rank->nested_ns += nested_ns;
    if (!chosen)
        return;
    add_time(times_of(&region->in_this_rank, cost->thread), cost);
    struct team_times *whole = times_of(&rank->by_thread, cost->thread);
    add_time(whole, cost);
    whole->inside_ns -= nested_ns;
}

static void add_times(struct team_times *sum, struct team_times times)
{
    if (!times.inside_ns)
        return;
    sum->inside_ns += times.inside_ns;
    sum->barrier_ns += times.barrier_ns;
    sum->lock_ns += times.lock_ns;
    sum->serial_ns += times.serial_ns;
}

/* Returns the sum of those that took part, and sets their number. */
static struct team_times move_times(thread_times *to, thread_times *from, int *threads)
{
    struct team_times all = {0};
    *threads = 0;
    for (size_t thread = 0; thread < from->count; thread++) {
        struct team_times times = from->items[thread];
        add_times(times_of(to, thread), times);
        add_times(&all, times);
        *threads += times.inside_ns > 0;
        from->items[thread] = (struct team_times){0};
    }
    return all;
}

static void end_rank_in(struct parallel_region *region)
{
    uint64_t most_ns = 0;
    ARRAY_EACH (times, &region->in_this_rank)
        most_ns = team_work_ns(times) > most_ns ? team_work_ns(times) : most_ns;
    int threads;
    struct team_times all = move_times(&region->by_thread, &region->in_this_rank, &threads);
    region->threads = threads > region->threads ? threads : region->threads;
    region->mean_work_ns += threads ? team_work_ns(&all) / (uint64_t)threads : 0;
    region->most_work_ns += most_ns;
}

static void end_rank(struct openmp_sums *sums, struct rank_times *rank, uint64_t wall_ns)
{
    ARRAY_EACH (region, &sums->regions)
        end_rank_in(region);
    ARRAY_EACH (times, &rank->by_thread)
        times->serial_ns = saturating_difference(wall_ns, times->inside_ns);
    int threads;
    struct team_times all = move_times(&sums->by_thread, &rank->by_thread, &threads);
    struct openmp_totals *totals = &sums->totals;
    if (!threads)
        return;
    totals->threads = threads > totals->threads ? threads : totals->threads;
    totals->ranks++;
    totals->wall_ns += wall_ns;
    totals->serial_ns += saturating_difference(wall_ns + rank->nested_ns, rank->wall_ns);
    totals->work_ns += team_work_ns(&all);
    totals->barrier_ns += all.barrier_ns;
    totals->lock_ns += all.lock_ns;
}

static int longest_first(const void *first, const void *second)
{
    return COMPARE(((const struct parallel_region *)second)->wall_ns,
                   ((const struct parallel_region *)first)->wall_ns);
}

struct openmp_sums openmp_sums_of(const struct report *report)
{
    const struct selection *selection = &report->selection;
    struct openmp_sums sums = {0};
    if (!selection_may_have_any(selection, METRIC_TEAM_CALLS, METRIC_TEAM_NESTED_NS))
        return sums;
    struct pair_numbering places = {0};
    ARRAY_EACH (process, &selection->processes) {
        struct rank_times rank = {0};
        size_t count;
        struct cost *costs = profile_costs(selection->profile, *process, &count);
        for (size_t i = 0; i < count; i++)
            if (costs[i].metric >= METRIC_TEAM_CALLS && costs[i].metric <= METRIC_TEAM_NESTED_NS)
                add_cost(region_at(&sums, &places, report->profile, costs[i].context), &rank,
                         &costs[i], selection_has_thread(selection, costs[i].thread));
        end_rank(&sums, &rank, (*process)->wall_ns);
        free(rank.by_thread.items);
        free(costs);
    }
    pair_numbering_free(&places);
    ARRAY_SORT(&sums.regions, longest_first);
    return sums;
}

void openmp_sums_free(struct openmp_sums *sums)
{
    ARRAY_EACH (region, &sums->regions) {
        free(region->by_thread.items);
        free(region->in_this_rank.items);
    }
    free(sums->regions.items);
    free(sums->by_thread.items);
}

struct openmp_totals openmp_totals(const struct report *report)
{
    struct openmp_sums sums = openmp_sums_of(report);
    openmp_sums_free(&sums);
    return sums.totals;
}
