#include "views/digest.h"
#include "views/hooks.h"
#include "views/region_estimates.h"

enum {
    SELF,
    TOTAL,
    CALLS,
    MISSING_ENDS,
    STRAY_ENDS,
    OPEN_AT_END,
    UNTIMED,
    UNTIMED_INSIDE,
    COLUMN_COUNT
};

static void add_cost(struct tally *tally, const struct cost *cost, const void *view)
{
    static const enum metric metrics[] = {
        [SELF] = METRIC_REGION_SELF_NS,   [TOTAL] = METRIC_REGION_TOTAL_NS,
        [CALLS] = METRIC_CALLS,           [MISSING_ENDS] = METRIC_MISSING_ENDS,
        [STRAY_ENDS] = METRIC_STRAY_ENDS, [OPEN_AT_END] = METRIC_OPEN_AT_END,
        [UNTIMED] = METRIC_UNTIMED_CALLS,
    };
    const struct report *report = view;
    for (size_t column = 0; column < COUNT_OF(metrics); column++)
        if (cost->metric == metrics[column])
            tally_add(tally, report->profile->calls.items[report_call_of(report, cost)].function,
                      column, cost->value);
    const struct profile_call *calls = report->profile->calls.items;
    uint32_t parent =
        cost->metric == METRIC_UNTIMED_CALLS ? calls[report_call_of(report, cost)].parent : 0;
    if (parent)
        tally_add(tally, calls[parent].function, UNTIMED_INSIDE, cost->value);
}

static void fill_row(json_t *row, const struct report *report, const struct tally *tally,
                     uint32_t key)
{
    const struct spread *total = tally_at(tally, key, TOTAL);
    report_identify_row(report, row, key);
    row_set_text(row, "name", report->profile->functions.items[key].name);
    row_set_seconds(row, "self_s", tally_at(tally, key, SELF)->sum);
    row_set_seconds(row, "total_s", total->sum);
    row_set_count(row, "calls", tally_at(tally, key, CALLS)->sum);
    row_set_spread(row, tally, key, SELF);
    row_set_seconds(row, "total_min_s", total->min);
    row_set_seconds(row, "total_mean_s", total->sum / tally->rank_count);
    row_set_seconds(row, "total_max_s", total->max);
    row_set_count(row, "missing_ends", tally_at(tally, key, MISSING_ENDS)->sum);
    row_set_count(row, "stray_ends", tally_at(tally, key, STRAY_ENDS)->sum);
    row_set_count(row, "open_at_end", tally_at(tally, key, OPEN_AT_END)->sum);
    row_set_estimate(row, tally_at(tally, key, CALLS)->sum, tally_at(tally, key, UNTIMED)->sum,
                     tally_at(tally, key, UNTIMED_INSIDE)->sum);
}

json_t *regions_with_strays(const struct report *report)
{
    json_t *stored = digest_part(report, DIGEST_REGIONS);
    if (stored)
        return stored;
    struct tally tally;
    tally_run(&tally, &report->selection, report->profile->functions.count, COLUMN_COUNT, add_cost,
              report);
    key_list ranking = TALLY_RANKING(&tally, SELF, CALLS, TOTAL, STRAY_ENDS);
    json_t *rows = json_array();
    ARRAY_EACH (key, &ranking)
        if (report_wants_function(report, *key))
            fill_row(table_add_row(rows), report, &tally, *key);
    free(ranking.items);
    tally_free(&tally);
    return rows;
}

static json_t *make_rows(const struct report *report)
{
    json_t *rows = regions_with_strays(report);
    for (size_t i = json_array_size(rows); i > 0 &&
                                           !row_number(json_array_get(rows, i - 1), "calls") &&
                                           !row_number(json_array_get(rows, i - 1), "total_s");)
        json_array_remove(rows, --i);
    return rows;
}

static void print(struct page *page, const struct report *report, json_t *rows)
{
    static const struct column columns[] = {
        {"self_s", "self", LOOK_SECONDS, 0, 0},
        {"total_s", "total", LOOK_SECONDS, 0, 0},
        {"calls", "calls", LOOK_COUNT, 0, 0},
        SPREAD_COLUMNS,
        {"missing_ends", "not ended", LOOK_COUNT, COLUMN_IF_ANY, 0},
        {"stray_ends", "not begun", LOOK_COUNT, COLUMN_IF_ANY, 0},
        {"label", "region", LOOK_TEXT, 0, 0},
        {0},
    };
    (void)rows;
    json_t *shown = regions_with_strays(report), *hooked = hooks_view.rows(report);
    bool any_estimated = false;
    JSON_EACH (row, shown) {
        row_mark_estimate(row, "label", "name");
        any_estimated |= json_is_true(json_object_get(row, "self_estimated"));
    }
    if (json_array_size(shown))
        view_print_table(page, report, shown, columns,
                         any_estimated ? "Wall seconds, summed over threads. Very short regions "
                                         "were timed on a share of their calls."
                         : profile_holds(report->profile, HOLDS_WALL_TIME)
                             ? "Wall seconds, summed over threads and measured at every call."
                             : "CPU seconds, summed over threads.",
                         "self");
    if (json_array_size(hooked))
        hooks_view.print(page, report, hooked);
    bool is_empty = !json_array_size(shown) && !json_array_size(hooked);
    if (is_empty && report->functions)
        page_say(page, STYLE_PLAIN,
                 "No region has such a name; for functions, see --view functions.");
    else if (is_empty)
        page_say(page, STYLE_PLAIN,
                 "No regions. Mark them with hookline_begin and hookline_end, and link with "
                 "-lhookline.");
    json_decref(hooked);
    json_decref(shown);
}

const struct view regions_view = {
    "regions",
    "calls and wall time of the program's named regions",
    make_rows,
    "name,self_s,total_s,calls," SPREAD_KEYS
    ",total_min_s,total_mean_s,total_max_s,missing_ends,stray_ends,open_at_end," ESTIMATE_KEYS,
    print,
    NULL};
