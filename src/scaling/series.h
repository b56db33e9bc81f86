/* Runs of one program at several sizes. Each is boiled down as it is added, so that only one
 * profile is open at a time. A zeroed series is empty. */
#ifndef HOOKLINE_SCALING_SERIES_H
#define HOOKLINE_SCALING_SERIES_H

#include "scaling/core_time.h"
#include "scaling/routine_times.h"

/* Of one run, or the mean of several. */
struct measures {
    int ranks, threads;
    struct core_time time;
    routine_times routines[ROUTINE_KIND_COUNT];
};

struct series_run {
    struct measures measures;
    json_t *facts; /* name, program, command, ending */
    json_t *notes;
    bool failed, is_incomplete;
    bool is_left_out; /* since its size has sound runs too */
};

struct series_size {
    struct measures mean;
    size_t run_count;
    double fastest_s, slowest_s;
    bool is_unsound; /* all its runs failed or are incomplete */
};

struct series {
    bool weak;
    struct text_numbering names[ROUTINE_KIND_COUNT];
    struct text_numbering files; /* of the runs, so that one named twice is no repeat */
    ARRAY(struct series_run) runs;
    ARRAY(struct series_size) sizes; /* the first is the base */
};

/* These return NULL, or why it cannot be done, which the caller frees. */
char *series_add_run(struct series *series, struct profile *profile, const char *name);
char *series_find_sizes(struct series *series);

void series_free(struct series *series);

static inline long measures_cores(const struct measures *measures)
{
    return (long)measures->ranks * measures->threads;
}

/* Whether threads waited for a core so long that the times say little about the program. */
bool measures_are_starved(const struct measures *measures);

/* What perfect scaling would leave of a time of the base. */
double series_ideal_share(const struct series *series, const struct measures *measures);

double series_efficiency(const struct series *series, const struct measures *measures);

/* Such as "8 ranks", or "2 ranks x 4 threads". */
struct size_name {
    char text[48];
};

struct size_name series_size_name(const struct series *series, const struct measures *measures);

#endif
