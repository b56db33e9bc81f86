/* Input and output: the view, and its parts of the summary. */
#ifndef HOOKLINE_VIEWS_IO_H
#define HOOKLINE_VIEWS_IO_H

#include "views/view.h"

extern const struct view io_view;

/* A line, if I/O takes a notable share of the time. */
void io_print_brief(struct page *page, const struct report *report);

void notes_add_io(json_t *notes, const struct report *report);

/* io_findings.c */
void findings_add_io(json_t *findings, const struct report *report);

/* The rows of `files` in JSON. */
json_t *io_files(const struct report *report);

#endif
