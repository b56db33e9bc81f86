/* What --counters counted. */
#ifndef HOOKLINE_VIEWS_COUNTERS_H
#define HOOKLINE_VIEWS_COUNTERS_H

#include "views/view.h"

extern const struct view counters_view;

void notes_add_counters(json_t *notes, const struct report *report);

/* The summary's line, if there are counters. */
void counters_print_brief(struct page *page, const struct report *report);

#endif
