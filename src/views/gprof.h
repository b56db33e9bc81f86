/* gprof's flat profile and call graph. A row is a line of the call graph: see docs/gprof.md. */
#ifndef HOOKLINE_VIEWS_GPROF_H
#define HOOKLINE_VIEWS_GPROF_H

#include "views/view.h"

extern const struct view gprof_view;

/* Tools parse this text, so its columns and headings are exactly those of `gprof -b`. */
void gprof_print(struct page *page, const struct report *report, json_t *rows);

#endif
