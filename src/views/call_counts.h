/* Counted calls in the functions and callers views, and what the reader must know of them. */
#ifndef HOOKLINE_VIEWS_CALL_COUNTS_H
#define HOOKLINE_VIEWS_CALL_COUNTS_H

#include "profile/call_arcs.h"
#include "views/view.h"

struct call_counts {
    struct call_arcs arcs;
    uint64_t *calls;  /* by function; 0 for one that was not counted */
    bool *incomplete; /* by function: its calls may have been more */
};

/* call_counts_free must follow. */
struct call_counts call_counts_of(const struct report *report);
void call_counts_free(struct call_counts *counts);

/* Sets `calls`, which are some or all of those of `callee`, and `calls_exact`. */
void call_counts_set(json_t *row, const struct call_counts *counts, uint32_t callee,
                     uint64_t calls);

/* Sorts the keys from index `first` on, the most called first. */
void call_counts_sort_from(key_list *keys, size_t first, uint64_t *calls);

/* Gives the rows what CALLS_COLUMN shows. Returns whether any has a mark. */
bool call_counts_label(json_t *rows);
void call_counts_explain_mark(struct page *page);

#define CALLS_COLUMN                                                                               \
    {                                                                                              \
        "calls_label", "calls", LOOK_FIGURE, COLUMN_IF_ANY, 0                                      \
    }

void call_counts_add_notes(json_t *notes, const struct report *report);

/* Whether the run has calls that -pg counted. */
bool call_counts_replace_gmon(const struct report *report);

#endif
