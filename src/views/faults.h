/* Page faults, by the place in the user's code that caused them. */
#ifndef HOOKLINE_VIEWS_FAULTS_H
#define HOOKLINE_VIEWS_FAULTS_H

#include "views/view.h"

/* Sets `faults` and `unplaced_faults`. */
void faults_fill_section(json_t *memory, const struct report *report);
void faults_print(struct page *page, const struct report *report);

/* The rows of `faults`, the most first. */
json_t *faults_rows(const struct report *report);

/* fault_findings.c */
void findings_add_faults(json_t *findings, const struct report *report);

#endif
