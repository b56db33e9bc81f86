#include "compare/ledger.h"

#include "base/alloc.h"

uint32_t ledger_row(struct ledger *ledger, const char *name)
{
    uint32_t row = text_number(&ledger->names, name);
    ARRAY_EXTEND(&ledger->rows, (size_t)row + 1);
    return row;
}

void ledger_add(struct ledger *ledger, uint32_t row, size_t quantity, size_t run, double value)
{
    if (value == 0)
        return;
    ARRAY_EXTEND(&ledger->rows, (size_t)row + 1);
    struct ledger_row *entry = &ledger->rows.items[row];
    ARRAY_EXTEND(&entry->cells, quantity + 1);
    if (!entry->cells.items[quantity])
        entry->cells.items[quantity] = alloc_zeroed(ledger->run_count, sizeof(double));
    entry->cells.items[quantity][run] += value;
}

double *ledger_values(const struct ledger *ledger, uint32_t row, size_t quantity)
{
    return row < ledger->rows.count && quantity < ledger->rows.items[row].cells.count
               ? ledger->rows.items[row].cells.items[quantity]
               : NULL;
}

void ledger_free(struct ledger *ledger)
{
    ARRAY_EACH (row, &ledger->rows) {
        ARRAY_EACH (cell, &row->cells)
            free(*cell);
        free(row->cells.items);
    }
    free(ledger->rows.items);
    text_numbering_free(&ledger->names);
}
