#include "scaling/core_time.h"

#include <sys/param.h>

#include "arch/clock.h"
#include "views/mpi_totals.h"
#include "views/openmp_sums.h"
#include "views/starvation.h"

static double seconds(uint64_t ns)
{
    return (double)ns / NS_PER_S;
}

static void move_from_computation(struct core_time *time, enum time_part part, double moved_s)
{
    moved_s = MIN(MAX(moved_s, 0), time->parts_s[PART_COMPUTATION]);
    time->parts_s[part] += moved_s;
    time->parts_s[PART_COMPUTATION] -= moved_s;
}

static void divide_by_mpi(struct core_time *time, const struct mpi_totals *mpi)
{
    double window_s = seconds(mpi->longest_window_ns), most_s = seconds(mpi->most_useful_ns);
    move_from_computation(time, PART_START_AND_END, time->wall_s - window_s);
    move_from_computation(time, PART_COMMUNICATION, window_s - most_s);
    move_from_computation(time, PART_RANK_IMBALANCE,
                          most_s - seconds(mpi->useful_ns) / (double)mpi->rank_count);
}

/* Divides the time outside MPI. MPI is taken to be called outside parallel regions, as far as there
 * is time for it there. */
static void divide_by_openmp(struct core_time *time, const struct openmp_sums *sums, double ranks,
                             double threads)
{
    const struct openmp_totals *totals = &sums->totals;
    double parallel_s = seconds(saturating_difference(totals->wall_ns, totals->serial_ns)) / ranks;
    double inside_s = MIN(parallel_s, time->parts_s[PART_COMPUTATION]);
    move_from_computation(time, PART_SERIAL,
                          (time->parts_s[PART_COMPUTATION] - inside_s) * (1 - 1 / threads));
    if (parallel_s <= 0)
        return;
    double uneven_s = 0;
    ARRAY_EACH (region, &sums->regions)
        uneven_s += seconds(region->most_work_ns) -
                    seconds(region->mean_work_ns) * region->threads / threads;
    double idle_s = MAX(0, parallel_s - seconds(totals->work_ns) / ranks / threads);
    uneven_s = MIN(MAX(uneven_s / ranks, 0), idle_s);
    move_from_computation(time, PART_THREAD_IMBALANCE, uneven_s * inside_s / parallel_s);
    move_from_computation(time, PART_SYNCHRONISATION, (idle_s - uneven_s) * inside_s / parallel_s);
}

struct core_time core_time_of(const struct report *report, int threads)
{
    const struct selection *selection = &report->selection;
    double ranks = (double)selection->processes.count, cores = ranks * threads;
    double cpu_s = seconds(cpu_time_ns(report->totals.cpu));
    struct mpi_totals mpi = mpi_totals_of(selection);
    struct openmp_sums openmp = openmp_sums_of(report);
    struct core_time time = {.wall_s = seconds(selection_wall_ns(selection)),
                             .has_mpi = mpi.rank_count,
                             .has_openmp = openmp.totals.ranks};
    time.is_divided =
        (time.has_mpi || ranks == 1) && profile_holds(report->profile, HOLDS_RECORDING);
    time.parts_s[PART_COMPUTATION] = time.wall_s;
    time.starved_s = starvation_seconds(selection) / cores;
    if (time.has_mpi)
        divide_by_mpi(&time, &mpi);
    if (time.has_openmp)
        divide_by_openmp(&time, &openmp, ranks, threads);
    else if (threads > 1 && time.is_divided)
        move_from_computation(&time, PART_IDLE_THREADS,
                              time.parts_s[PART_COMPUTATION] - cpu_s / cores - time.starved_s);
    openmp_sums_free(&openmp);
    return time;
}

void row_set_ratio_if(json_t *row, const char *key, bool known, double part, double whole)
{
    json_object_set_new(row, key, known && whole > 0 ? json_real(part / whole) : json_null());
}

/* Each loss is taken from what the one before has left, so that the factors multiply. */
static json_t *factors(double whole_s, double communication_s, double imbalance_s)
{
    json_t *row = json_object();
    double left_s = whole_s - communication_s;
    row_set_ratio_if(row, "parallel_efficiency", true, left_s - imbalance_s, whole_s);
    row_set_ratio_if(row, "load_balance", true, left_s - imbalance_s, left_s);
    row_set_ratio_if(row, "communication_efficiency", true, left_s, whole_s);
    return row;
}

void core_time_describe(json_t *row, const struct core_time *time)
{
    const double *parts_s = time->parts_s;
    double window_s = time->wall_s - parts_s[PART_START_AND_END];
    double outside_mpi_s = window_s - parts_s[PART_COMMUNICATION] - parts_s[PART_RANK_IMBALANCE];
    row_set_ratio_if(row, "parallel_efficiency", time->is_divided, parts_s[PART_COMPUTATION],
                     window_s);
    json_t *mpi = json_null(), *openmp = json_null();
    if (time->is_divided && time->has_mpi)
        mpi = factors(window_s, parts_s[PART_COMMUNICATION], parts_s[PART_RANK_IMBALANCE]);
    if (time->is_divided && time->has_openmp) {
        double parallel_s = outside_mpi_s - parts_s[PART_SERIAL];
        openmp = factors(parallel_s, parts_s[PART_SYNCHRONISATION], parts_s[PART_THREAD_IMBALANCE]);
        row_set_ratio_if(openmp, "parallel_efficiency", true, parts_s[PART_COMPUTATION],
                         outside_mpi_s);
        row_set_ratio_if(openmp, "serial_efficiency", true, parallel_s, outside_mpi_s);
    }
    json_object_set_new(row, "mpi", mpi);
    json_object_set_new(row, "openmp", openmp);
}
