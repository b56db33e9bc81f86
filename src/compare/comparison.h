/* Two sets of runs, compared. docs/diff.md describes the result, from which all formats are made.
 */
#ifndef HOOKLINE_COMPARE_COMPARISON_H
#define HOOKLINE_COMPARE_COMPARISON_H

#include <stdio.h>

#include "profile/profile.h"

enum side { BASE, NEW, SIDE_COUNT };

struct comparison_request {
    char *const *runs[SIDE_COUNT]; /* as the user typed them; at least one a side */
    size_t run_counts[SIDE_COUNT];
    /* Complains if it fails. Each run is opened twice, and only one is open at a time. */
    bool (*open)(struct profile *profile, const char *run, const void *context);
    const void *context;
    const char *region, *metric; /* what the lead and the gate judge; either may be NULL */
    bool has_gate;
    double limit_percent;
};

/* A new object, or NULL after a complaint. */
json_t *comparison_make(const struct comparison_request *request);

/* Each is an export_printer, whose content is that object. */
void comparison_print_text(FILE *out, const void *comparison);
void comparison_print_markdown(FILE *out, const void *comparison);

/* The same, with every row that has changed. */
void comparison_print_all_text(FILE *out, const void *comparison);
void comparison_print_all_markdown(FILE *out, const void *comparison);

#endif
