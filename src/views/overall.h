/* The summary's lines on the run as a whole: time, code, memory and other processes. */
#ifndef HOOKLINE_VIEWS_OVERALL_H
#define HOOKLINE_VIEWS_OVERALL_H

#include "views/view.h"

void overall_print(struct page *page, const struct report *report);

#endif
