/* What is worth mending in a run, in sentences, with the seconds that each costs. */
#ifndef HOOKLINE_VIEWS_FINDINGS_H
#define HOOKLINE_VIEWS_FINDINGS_H

#include "views/view.h"

/* The costliest first. */
json_t *findings_gather(const struct report *report);

/* Prints the report's, and begins no further one after that many lines. */
void findings_print(struct page *page, const struct report *report, size_t line_limit);

/* For the files that look for them. It frees the text. */
void findings_add(json_t *findings, const char *kind, double cost_s, char *text);

/* wait_findings.c */
void findings_add_waits(json_t *findings, const struct report *report);

#endif
