#include "compare/rows.h"

#include <math.h>

#include "base/alloc.h"
#include "compare/change.h"

/* A side that has measured none of a row's quantities does not show that it lacks the row. */
static void describe_row(json_t *row, const struct study *study, const struct ledger *ledger,
                         uint32_t index, const size_t *test_counts)
{
    bool comparable = false;
    row_set_text(row, "only_in", NULL);
    for (size_t quantity = 0; quantity < study->quantities.count; quantity++) {
        if (!ledger_values(ledger, index, quantity))
            continue;
        struct change change = change_of_row(study, ledger, index, quantity, test_counts[quantity]);
        comparable |= study_compares(study, quantity);
        json_object_set_new_nocheck(row, study_quantity(study, quantity)->row_key,
                                    change_describe(study, &change));
    }
    bool in_base = change_row_is_in(study, ledger, index, BASE);
    if (comparable && in_base != change_row_is_in(study, ledger, index, NEW))
        row_set_text(row, "only_in", side_name(in_base ? BASE : NEW));
}

json_t *rows_of(const struct study *study, const struct ledger *ledger, row_namer *name_of,
                size_t order)
{
    size_t *test_counts = alloc_zeroed(study->quantities.count, sizeof *test_counts);
    for (size_t quantity = 0; quantity < study->quantities.count; quantity++)
        test_counts[quantity] = change_test_count(study, ledger, quantity);
    json_t *rows = json_array();
    for (uint32_t index = 0; index < ledger->rows.count; index++) {
        char *name = ledger->rows.items[index].cells.count ? name_of(study, ledger, index) : NULL;
        if (!name)
            continue;
        json_t *row = table_add_row(rows);
        row_set_text(row, "name", name);
        describe_row(row, study, ledger, index, test_counts);
        if (ledger == &study->functions && json_object_get(study->inlined, name))
            json_object_set(row, "inlined", json_object_get(study->inlined, name));
        if (order != NONE)
            json_object_set_new(
                row, "",
                json_real(fabs(change_of_row(study, ledger, index, order, 1).difference.value)));
        free(name);
    }
    rows_sort(rows, "");
    JSON_EACH (row, rows)
        json_object_del(row, "");
    free(test_counts);
    return rows;
}

static char *plain_name(const struct study *study, const struct ledger *ledger, uint32_t row)
{
    (void)study;
    return alloc_text(ledger_name(ledger, row));
}

void rows_describe(struct study *study)
{
    json_t *totals = json_array();
    for (size_t quantity = 0; quantity < study->quantities.count; quantity++) {
        struct change change = change_of_total(study, quantity);
        if (study_quantity(study, quantity)->name && (quantity != Q_COMMAND || study->is_script))
            json_array_append_new(totals, change_describe_fully(study, &change));
    }
    json_object_set_new(study->result, "totals", totals);
    size_t cost = choice_of_cost(study);
    json_object_set_new(
        study->result, "functions",
        rows_of(study, &study->functions, plain_name, cost == Q_WORK ? Q_SELF : cost));
    json_object_set_new(study->result, "regions",
                        rows_of(study, &study->regions, plain_name, Q_REGION_SELF));
    json_object_set_new(study->result, "waits", rows_of(study, &study->waits, plain_name, Q_WAIT));
}
