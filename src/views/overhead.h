/* The estimate of how much the recording slowed the run. */
#ifndef HOOKLINE_VIEWS_OVERHEAD_H
#define HOOKLINE_VIEWS_OVERHEAD_H

#include "views/view.h"

/* A new object, or JSON's null for a run that has no estimate. */
json_t *overhead_data(const struct report *report);

/* The summary's line, if there is an estimate. */
void overhead_print_brief(struct page *page, const struct report *report);

#endif
