/* What the source and disassembly views share: rows in parts, each of one function, as text. */
#ifndef HOOKLINE_VIEWS_LISTING_TEXT_H
#define HOOKLINE_VIEWS_LISTING_TEXT_H

#include "views/view.h"

extern const struct view source_view, disassembly_view;

struct listing_style {
    const char *place_key; /* where a part lies: a path */
    size_t rows_around;    /* each costly one, unless a function was asked for */
    /* Adds the table's rows for one of the view's. `previous` is NULL after a gap. */
    void (*add)(json_t *table, json_t *row, const json_t *previous);
    const char *heading;
};

/* A new row of the table with a `label` and a `shown` text, and the costs of `costs`, if any. */
void listing_add_row(json_t *table, const json_t *costs, const char *label, const char *shown);

/* Rows with equal values of `part` are one function's. */
void listing_print(struct page *page, const struct report *report, json_t *rows,
                   const struct listing_style *style);

#endif
