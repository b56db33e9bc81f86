/* Runs of one program at several sizes. Each is boiled down as it is added, so that only one
 * profile is open at a time. A zeroed study is empty. */
#ifndef HOOKLINE_SCALING_STUDY_H
#define HOOKLINE_SCALING_STUDY_H

#include "scaling/core_time.h"
#include "scaling/routine_times.h"

/* Of one run, or the mean of several. */
struct measures {
    int ranks, threads;
    struct core_time time;
    routine_times routines[ROUTINE_KIND_COUNT];
};

struct study_run {
    struct measures measures;
    json_t *facts; /* name, program, command, ending */
    json_t *notes;
    bool failed, is_incomplete;
    bool is_left_out; /* since its size has sound runs too */
};

struct study_size {
    struct measures mean;
    size_t run_count;
    double fastest_s, slowest_s;
    bool is_unsound; /* all its runs failed or are incomplete */
};

struct study {
    bool weak;
    struct text_numbering names[ROUTINE_KIND_COUNT];
    ARRAY(struct study_run) runs;
    ARRAY(struct study_size) sizes; /* the first is the base */
};

/* These return NULL, or why it cannot be done, which the caller frees. */
char *study_add_run(struct study *study, struct profile *profile, const char *name);
char *study_find_sizes(struct study *study);

void study_free(struct study *study);

static inline long measures_cores(const struct measures *measures)
{
    return (long)measures->ranks * measures->threads;
}

/* Whether threads waited for a core so long that the times say little about the program. */
bool measures_are_starved(const struct measures *measures);

/* What perfect scaling would leave of a time of the base. */
double study_ideal_share(const struct study *study, const struct measures *measures);

double study_efficiency(const struct study *study, const struct measures *measures);

/* Such as "8 ranks", or "2 ranks x 4 threads". */
struct size_name {
    char text[48];
};

struct size_name study_size_name(const struct study *study, const struct measures *measures);

#endif
