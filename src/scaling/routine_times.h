/* What each function and region takes of a run's wall time, by a name that all runs share. */
#ifndef HOOKLINE_SCALING_ROUTINE_TIMES_H
#define HOOKLINE_SCALING_ROUTINE_TIMES_H

#include "views/view.h"

/* A function's are means over cores. A region's are those of each rank's longest thread, as means
 * over ranks, since one around a parallel loop is timed only on the thread that starts it. */
struct routine_time {
    double work_s, wait_s;
    double uneven_s; /* how much more than the mean the busiest core or rank works */
};

/* By the number of the name. Those past the end are 0. */
typedef ARRAY(struct routine_time) routine_times;

enum routine_kind { ROUTINE_FUNCTION, ROUTINE_REGION, ROUTINE_KIND_COUNT };

/* New names are added to `names`. The caller frees the items. */
routine_times routine_times_of(const struct report *report, enum routine_kind kind, int threads,
                               struct text_numbering *names);

#endif
