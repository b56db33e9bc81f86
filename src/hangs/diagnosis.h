/* Whether a job hangs, and why. */
#ifndef HOOKLINE_HANGS_DIAGNOSIS_H
#define HOOKLINE_HANGS_DIAGNOSIS_H

#include "hangs/standstill.h"

enum diagnosis_occasion {
    DIAGNOSIS_UNASKED, /* only waits of --hang-after count */
    DIAGNOSIS_ASKED,   /* also proven ones, and those that take half of the run */
};

/* The object that docs/hangs.md describes, or NULL if nothing is stalled. */
json_t *diagnosis_make(struct standstill *job, int expected_ranks,
                       enum diagnosis_occasion occasion);

#endif
