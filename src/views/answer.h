/* The sentences that open the summary: where most of the time went. */
#ifndef HOOKLINE_VIEWS_ANSWER_H
#define HOOKLINE_VIEWS_ANSWER_H

#include "views/view.h"

/* `rows` are the summary's functions, largest first. */
void answer_print(struct page *page, const struct report *report, const json_t *rows);

#endif
