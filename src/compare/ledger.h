/* Figures by row, quantity and run. Rows are matched by name, so all runs share them. */
#ifndef HOOKLINE_COMPARE_LEDGER_H
#define HOOKLINE_COMPARE_LEDGER_H

#include "base/numbering.h"

struct ledger_row {
    ARRAY(double *) cells; /* by quantity: NULL, or a value for each run */
};

/* All but `run_count` starts as zero. */
struct ledger {
    size_t run_count;
    struct text_numbering names;
    ARRAY(struct ledger_row) rows;
};

uint32_t ledger_row(struct ledger *ledger, const char *name);
void ledger_add(struct ledger *ledger, uint32_t row, size_t quantity, size_t run, double value);

/* NULL if nothing was ever added there. */
double *ledger_values(const struct ledger *ledger, uint32_t row, size_t quantity);

static inline const char *ledger_name(const struct ledger *ledger, uint32_t row)
{
    return ledger->names.texts.items[row];
}

void ledger_free(struct ledger *ledger);

#endif
