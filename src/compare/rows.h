/* The rows of a ledger, as JSON. */
#ifndef HOOKLINE_COMPARE_ROWS_H
#define HOOKLINE_COMPARE_ROWS_H

#include "compare/study.h"

/* Returns a new string, or NULL for a row that is to be left out. */
typedef char *row_namer(const struct study *study, const struct ledger *ledger, uint32_t row);

/* Ordered by the change of the quantity `order`, which may be NONE. */
json_t *rows_of(const struct study *study, const struct ledger *ledger, row_namer *name_of,
                size_t order);

#endif
