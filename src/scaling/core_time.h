/* Divides a run's wall time by what its average core did. The POP efficiencies follow from that. */
#ifndef HOOKLINE_SCALING_CORE_TIME_H
#define HOOKLINE_SCALING_CORE_TIME_H

#include "views/view.h"

enum time_part {
    PART_COMPUTATION,
    PART_START_AND_END, /* before MPI_Init has returned, and from MPI_Finalize on */
    PART_RANK_IMBALANCE,
    PART_COMMUNICATION,
    PART_SERIAL, /* workers idle outside parallel regions */
    PART_THREAD_IMBALANCE,
    PART_SYNCHRONISATION,
    PART_IDLE_THREADS, /* those that are not OpenMP's, off the CPU */
    PART_COUNT
};

/* In seconds. All adds up, so that the mean of several runs is one too. */
struct core_time {
    double wall_s;
    double parts_s[PART_COUNT]; /* together they are wall_s, if `is_divided` */
    double starved_s;           /* ready to run, but without a core; it lies within the parts */
    bool is_divided, has_mpi, has_openmp;
};

struct core_time core_time_of(const struct report *report, int threads);

/* Sets parallel_efficiency, mpi and openmp. */
void core_time_describe(json_t *row, const struct core_time *time);

/* Null unless it is known and the whole is above 0. */
void row_set_ratio_if(json_t *row, const char *key, bool known, double part, double whole);

#endif
