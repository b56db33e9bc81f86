#include "views/hooks.h"

#include "base/alloc.h"
#include "base/text.h"
#include "format/function_hooks.h"
#include "views/notes.h"

/* In the order of their metrics. */
enum { CALLS, SELF, TOTAL, UNTIMED, PATHLESS, MATCHED, UNMATCHED, COLUMN_COUNT };

static void add_cost(struct tally *tally, const struct cost *cost, const void *view)
{
    const struct report *report = view;
    if (cost->metric >= METRIC_HOOKED_CALLS && cost->metric <= METRIC_PATTERN_UNMATCHED)
        tally_add(tally, report->profile->calls.items[report_call_of(report, cost)].function,
                  cost->metric - METRIC_HOOKED_CALLS, cost->value);
}

static void add_up(struct tally *tally, const struct report *report)
{
    struct selection hooked =
        selection_of_metrics(&report->selection, METRIC_HOOKED_CALLS, METRIC_PATTERN_UNMATCHED);
    tally_run(tally, &hooked, report->profile->functions.count, COLUMN_COUNT, add_cost, report);
}

static void fill_row(json_t *row, const struct profile_function *function,
                     const struct tally *tally, uint32_t key)
{
    uint64_t untimed = tally_at(tally, key, UNTIMED)->sum;
    row_set_text(row, "name", function->name);
    row_set_seconds(row, "self_s", tally_at(tally, key, SELF)->sum);
    row_set_seconds(row, "total_s", tally_at(tally, key, TOTAL)->sum);
    row_set_count(row, "calls", tally_at(tally, key, CALLS)->sum);
    row_set_count(row, "untimed_calls", untimed);
    row_set_spread(row, tally, key, SELF);
    row_set_text(row, "file", function->file);
    static const char *const times[] = {"self_s", "total_s", "min_s",
                                        "mean_s", "max_s",   "slowest_rank"};
    for (size_t i = 0; untimed && !tally_at(tally, key, TOTAL)->sum && i < COUNT_OF(times); i++)
        json_object_set_new(row, times[i], json_null());
}

static json_t *rows_of(const struct report *report, const struct tally *tally)
{
    key_list ranking = TALLY_RANKING(tally, SELF, CALLS, TOTAL);
    json_t *rows = json_array();
    ARRAY_EACH (key, &ranking)
        if (report_wants_function(report, *key))
            fill_row(table_add_row(rows), &report->profile->functions.items[*key], tally, *key);
    free(ranking.items);
    return rows;
}

static json_t *make_rows(const struct report *report)
{
    struct tally tally;
    add_up(&tally, report);
    json_t *rows = rows_of(report, &tally);
    tally_free(&tally);
    return rows;
}

/* The flag stays on one line, to be pasted. */
static void print_advice(struct page *page, const json_t *rows)
{
    char *flag = hooks_exclusion_flag(rows);
    if (!flag)
        return;
    page_gap(page);
    page_say(page, STYLE_PLAIN,
             "Tiny functions (under %d ns a call) are only counted, and their time is their "
             "callers'. To compile them without hooks, add for GCC:",
             TINY_FUNCTION_NS);
    char *printable = text_printable(flag);
    fprintf(page->out, "  %s\n", printable);
    const char *bystander = hooks_exclusion_bystander(rows);
    if (bystander)
        page_say(page, STYLE_PLAIN, "GCC matches parts of names, so that also leaves out %s.",
                 bystander);
    page_say(page, STYLE_PLAIN,
             "Clang has no such list: use -finstrument-functions-after-inlining instead, or mark "
             "them __attribute__((no_instrument_function)).");
    free(printable);
    free(flag);
}

static void print(struct page *page, const struct report *report, json_t *rows)
{
    static const struct column columns[] = {
        {"self_s", "self", LOOK_SECONDS, 0, 0}, {"total_s", "total", LOOK_SECONDS, 0, 0},
        {"calls", "calls", LOOK_COUNT, 0, 0},   SPREAD_COLUMNS,
        {"label", "function", LOOK_TEXT, 0, 0}, {0},
    };
    if (!json_array_size(rows)) {
        page_say(page, STYLE_PLAIN,
                 report->functions ? "No instrumented function has such a name."
                                   : "No instrumented calls. Compile with -finstrument-functions.");
        return;
    }
    JSON_EACH (row, rows) {
        double untimed = row_number(row, "untimed_calls");
        char *label = alloc_format("%s%s", row_text(row, "name"),
                                   !untimed                             ? ""
                                   : untimed < row_number(row, "calls") ? "  (tiny: partly timed)"
                                                                        : "  (tiny: not timed)");
        row_set_text(row, "label", label);
        free(label);
    }
    view_print_table(page, report, rows, columns,
                     "Instrumented functions in wall seconds, summed over threads and measured at "
                     "every call.",
                     "self");
    print_advice(page, rows);
}

static void note_unmatched(json_t *notes, const struct report *report, const struct tally *tally)
{
    key_list patterns = TALLY_RANKING(tally, UNMATCHED);
    ARRAY_EACH (key, &patterns)
        if (!tally_at(tally, *key, MATCHED)->sum)
            notes_add(notes, "unmatched-pattern", NOTE_LOUD,
                      "%s matches no function that was compiled with -finstrument-functions and "
                      "called. A pattern must match the whole name, as reports show it.",
                      report->profile->functions.items[*key].name);
    free(patterns.items);
}

static void note_tiny(json_t *notes, const struct report *report, const struct tally *tally)
{
    enum { FLAG_WIDTH = 96 };
    key_list tiny = TALLY_RANKING(tally, UNTIMED);
    json_t *rows = tiny.count ? rows_of(report, tally) : NULL;
    char *flag = hooks_exclusion_flag(rows);
    bool fits = flag && text_width(flag) <= FLAG_WIDTH && !hooks_exclusion_bystander(rows);
    if (tiny.count)
        notes_add(notes, "tiny-functions", NOTE_QUIET,
                  "%zu tiny function%s counted but not timed%s %s", tiny.count,
                  tiny.count == 1 ? " was" : "s were",
                  fits ? " (see --view hooks). GCC drops those hooks with" : ";",
                  fits ? flag : "--view hooks says how to compile without those hooks.");
    free(flag);
    json_decref(rows);
    free(tiny.items);
}

void notes_add_hooks(json_t *notes, const struct report *report)
{
    struct tally tally;
    add_up(&tally, report);
    note_unmatched(notes, report, &tally);
    note_tiny(notes, report, &tally);
    key_list pathless = TALLY_RANKING(&tally, PATHLESS);
    if (pathless.count)
        notes_add(notes, "hook-paths-dropped", NOTE_QUIET,
                  "Some call paths found no room: the tree has their counts under (dropped). "
                  "Raise --memory-limit.");
    free(pathless.items);
    tally_free(&tally);
}

const struct view hooks_view = {
    "hooks",   "calls and wall time of functions built with -finstrument-functions",
    make_rows, "name,self_s,total_s,calls,untimed_calls," SPREAD_KEYS ",file",
    print,     NULL};
