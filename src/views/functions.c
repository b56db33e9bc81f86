#include "views/call_counts.h"
#include "views/view.h"

enum { SELF, TOTAL, SYSTEM, SAMPLES, OFF_CPU, TOTAL_OFF_CPU, STATED_TOTAL, COLUMN_COUNT };

static void add_cost(struct tally *tally, const struct cost *cost, const void *view)
{
    const struct report *report = view;
    const struct profile_call *calls = report->profile->calls.items;
    uint32_t leaf = report_call_of(report, cost);
    bool blocked = cost->metric == METRIC_BLOCKED_NS;
    if (cost->metric == METRIC_SAMPLES)
        tally_add(tally, calls[leaf].function, SAMPLES, cost->value);
    if (cost->metric == METRIC_SYSTEM_NS)
        tally_add(tally, calls[leaf].function, SYSTEM, cost->value);
    if (cost->metric == METRIC_STATED_TOTAL)
        tally_add(tally, calls[leaf].function, STATED_TOTAL, cost->value);
    if (!blocked && !cost_is_cpu_time(cost))
        return;
    tally_add(tally, calls[leaf].function, blocked ? OFF_CPU : SELF, cost->value);
    for (uint32_t call = leaf; call; call = calls[call].parent)
        tally_add(tally, calls[call].function, blocked ? TOTAL_OFF_CPU : TOTAL, cost->value);
}

static void fill_row(json_t *row, const struct report *report, const struct tally *tally,
                     const struct call_counts *counts, uint32_t key)
{
    const struct profile_function *function = &report->profile->functions.items[key];
    uint64_t self_ns = tally_at(tally, key, SELF)->sum,
             system_ns = tally_at(tally, key, SYSTEM)->sum;
    uint64_t stated_ns = tally_at(tally, key, STATED_TOTAL)->sum;
    report_identify_row(report, row, key);
    row_set_text(row, "name", function->name);
    row_set_seconds(row, "self_s", self_ns);
    row_set_seconds(row, "total_s", stated_ns ? stated_ns : tally_at(tally, key, TOTAL)->sum);
    row_set_count_if(row, "calls", false, 0); /* keeps its place among the keys */
    row_set_share(row, "share", self_ns, report->totals.sampled_ns);
    row_set_seconds(row, "user_s", self_ns - system_ns);
    row_set_seconds(row, "system_s", system_ns);
    row_set_seconds(row, "off_cpu_s", tally_at(tally, key, OFF_CPU)->sum);
    row_set_seconds(row, "total_off_cpu_s", tally_at(tally, key, TOTAL_OFF_CPU)->sum);
    row_set_count(row, "samples", tally_at(tally, key, SAMPLES)->sum);
    row_set_spread(row, tally, key, SELF);
    row_set_text(row, "module",
                 function->module == NONE ? NULL
                                          : report->profile->modules.items[function->module].path);
    row_set_text(row, "file", function->file);
    row_set_count_if(row, "line", function->line, function->line);
    call_counts_set(row, counts, key, counts->calls[key]);
}

static void add_unsampled(key_list *ranking, const struct tally *tally, uint64_t *calls)
{
    size_t sampled = ranking->count;
    for (uint32_t key = 0; key < tally->key_count; key++)
        if (calls[key] && !tally_at(tally, key, TOTAL)->sum &&
            !tally_at(tally, key, TOTAL_OFF_CPU)->sum)
            ARRAY_PUSH(ranking, key);
    call_counts_sort_from(ranking, sampled, calls);
}

static json_t *make_rows(const struct report *report)
{
    struct tally tally;
    tally_run_shared(&tally, &report->selection, report->profile->functions.count, COLUMN_COUNT,
                     add_cost, report);
    key_list ranking = TALLY_RANKING(&tally, SELF, OFF_CPU, TOTAL, TOTAL_OFF_CPU);
    struct call_counts counts = call_counts_of(report);
    add_unsampled(&ranking, &tally, counts.calls);
    json_t *rows = json_array();
    ARRAY_EACH (key, &ranking)
        if (report->profile->functions.items[*key].kind != FUNCTION_REGION &&
            report_wants_function(report, *key))
            fill_row(table_add_row(rows), report, &tally, &counts, *key);
    call_counts_free(&counts);
    free(ranking.items);
    tally_free(&tally);
    return rows;
}

static void print(struct page *page, const struct report *report, json_t *rows)
{
    static const struct column columns[] = {
        {"self_s", "self", LOOK_SECONDS, 0, 0},
        {"share", "share", LOOK_SHARE, 0, 0},
        {"total_s", "total", LOOK_SECONDS, 0, 0},
        {"system_s", "system", LOOK_SECONDS, COLUMN_IF_ANY, 0},
        {"total_off_cpu_s", "off CPU", LOOK_SECONDS, COLUMN_IF_ANY, 0},
        CALLS_COLUMN,
        SPREAD_COLUMNS,
        {"module", "module", LOOK_FILE_NAME, COLUMN_IF_ONE_RANK, 22},
        {"name", "function", LOOK_TEXT, 0, 0},
        {0},
    };
    bool marked = call_counts_label(rows);
    view_print_table(page, report, rows, columns,
                     "Seconds, estimated from samples. Total and off CPU include callees; system "
                     "is a part of self.",
                     "self");
    if (marked)
        call_counts_explain_mark(page);
}

const struct view functions_view = {
    "functions",
    "CPU time in each function, and with what it calls",
    make_rows,
    "name,self_s,total_s,calls,share,user_s,system_s,off_cpu_s,total_off_cpu_s,samples," SPREAD_KEYS
    ",module,file,line,calls_exact",
    print,
    NULL};
