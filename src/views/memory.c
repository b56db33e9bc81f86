/* Puts together all that is known of memory: over time, the heap, page faults and stacks. */
#include "views/view.h"

static json_t *make_rows(const struct report *report)
{
    json_t *rows = json_array();
    ARRAY_EACH (process, &report->selection.processes) {
        json_t *row = table_add_row(rows);
        row_set_count_if(row, "rank", (*process)->rank != NO_RANK, (uint64_t)(*process)->rank);
        row_set_count(row, "peak_resident_bytes", (*process)->peak_resident_bytes);
    }
    return rows;
}

static json_t *make_section(const struct report *report, json_t *ranks)
{
    (void)report;
    json_t *memory = json_pack("{sO}", "ranks", ranks);
    return memory;
}

static void print(struct page *page, const struct report *report, json_t *ranks)
{
    static const struct column columns[] = {{"rank", "rank", LOOK_COUNT, 0, 0},
                                            {"peak_resident_bytes", "peak", LOOK_BYTES, 0, 0},
                                            {0}};
    view_print_table(page, report, ranks, columns, NULL, NULL);
}

const struct view memory_view = {.name = "memory",
                                 .help = "memory over time, its holders, page faults and stacks",
                                 .rows = make_rows,
                                 .keys = "rank,peak_resident_bytes",
                                 .print = print,
                                 .section = make_section};
