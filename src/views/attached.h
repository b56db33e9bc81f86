/* What a report says of a process that was only sampled from outside. */
#ifndef HOOKLINE_VIEWS_ATTACHED_H
#define HOOKLINE_VIEWS_ATTACHED_H

#include "views/view.h"

bool report_is_attached(const struct report *report);

void notes_add_attached(json_t *notes, const struct report *report);

/* If the view has nothing that is measured from outside, says so and returns true. */
bool attached_print_gap(struct page *page, const struct report *report, const struct view *view);

#endif
