/* The heap's part of the memory view, of the summary and of the notes. */
#ifndef HOOKLINE_VIEWS_HEAP_H
#define HOOKLINE_VIEWS_HEAP_H

#include "views/view.h"

/* Sets peak, leaks, live, kept_by_libraries, allocations and heap. */
void heap_fill_section(json_t *memory, const struct report *report);
/* The same without heap. */
void heap_fill_holders(json_t *memory, const struct report *report);
void heap_print(struct page *page, const struct report *report);

/* Rows of function and bytes: at each rank's peak, or else when it was last seen. */
json_t *heap_holders(const struct report *report, bool at_peak);

/* How the summary's line on one process's memory goes on, or "". The caller frees it. */
char *heap_brief(const struct report *report, const struct profile_process *process);

void heap_add_notes(json_t *notes, const struct report *report);

#endif
