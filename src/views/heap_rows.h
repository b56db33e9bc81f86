/* The heap's costs as rows: one for each function, with its call paths in `sites`. */
#ifndef HOOKLINE_VIEWS_HEAP_ROWS_H
#define HOOKLINE_VIEWS_HEAP_ROWS_H

#include "views/view.h"

enum heap_owners { OWNERS_ALL, OWNERS_PROGRAM, OWNERS_LIBRARIES };

/* `bytes_metric` is one that its count of blocks follows. */
json_t *heap_rows(const struct report *report, enum metric bytes_metric, enum heap_owners owners);

/* A metric's sum over one process, whichever threads are chosen. */
struct heap_totals {
    uint64_t of[METRIC_HEAP_LAST + 1];
};

struct heap_totals heap_totals_of(const struct report *report,
                                  const struct profile_process *process);

#endif
