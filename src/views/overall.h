/* The summary's lines on the run as a whole: time, code, memory and other processes. */
#ifndef HOOKLINE_VIEWS_OVERALL_H
#define HOOKLINE_VIEWS_OVERALL_H

#include "views/view.h"

/* Of the processes that are no ranks. */
struct other_work {
    uint64_t count, cpu_ns;
    const struct profile_process *largest; /* NULL if all are too small to be listed */
};

struct other_work overall_other_work(const struct profile *profile);

void overall_print(struct page *page, const struct report *report);

#endif
