/* Adds up the waits of one process that agree in all but their time. */
#ifndef HOOKLINE_ANALYSIS_WAIT_SUMS_H
#define HOOKLINE_ANALYSIS_WAIT_SUMS_H

#include "base/numbering.h"
#include "profile/schema.h"

/* A zeroed one is empty. */
struct wait_sums {
    struct pair_numbering keys;
    ARRAY(struct wait) waits;
};

void wait_sums_add(struct wait_sums *sums, struct wait wait);
void wait_sums_free(struct wait_sums *sums);

#endif
