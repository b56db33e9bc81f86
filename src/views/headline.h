/* What ran, how it ended and how long it took: the first line of every view, and `run` in JSON. */
#ifndef HOOKLINE_VIEWS_HEADLINE_H
#define HOOKLINE_VIEWS_HEADLINE_H

#include "views/view.h"

json_t *headline_data(const struct report *report);
void headline_print(struct page *page, const struct report *report);
void headline_print_next_step(struct page *page, const struct report *report);

/* The name of the view that holds its evidence. */
const char *headline_view_of_finding(const json_t *finding);

#endif
