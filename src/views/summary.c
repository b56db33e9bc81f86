/* The default view: about thirty lines, the answer first. */
#include <ctype.h>

#include "base/alloc.h"
#include "views/answer.h"
#include "views/by_event.h"
#include "views/digest.h"
#include "views/findings.h"
#include "views/imported.h"
#include "views/overall.h"
#include "views/region_estimates.h"
#include "views/view.h"

enum { FINDING_LINES = 7, FUNCTIONS_SHOWN = 8, REGIONS_SHOWN = 5, FEWEST_ROWS = 3 };
enum { SUMMARY_LINES = 31, CLOSING_LINES = 11, TABLE_HEAD_LINES = 2 };
enum { CPU, COLUMN_COUNT };

struct summary {
    const struct report *report;
    uint32_t *charged_call; /* by call */
};

/* The internals of MPI, libc and libm mean nothing to their users, so their time goes to the
 * function that the program called. All of an OpenMP runtime counts as one. */
static uint32_t *charge_entry_points(const struct profile *profile)
{
    uint32_t *charged = alloc_zeroed(profile->calls.count, sizeof *charged);
    bool *entered = alloc_zeroed(profile->calls.count, sizeof *entered);
    uint32_t openmp = 0;
    for (uint32_t call = 1; call < profile->calls.count; call++) {
        uint32_t parent = profile->calls.items[call].parent, above = charged[parent];
        enum module_role role = profile_role(profile, profile_function_of(profile, call));
        /* A program's first function is called by libc's start-up, which _start is no user of. */
        bool from_user = parent &&
                         profile_role(profile, profile_function_of(profile, parent)) == ROLE_USER &&
                         profile->calls.items[parent].parent;
        openmp = !openmp && role == ROLE_OPENMP ? call : openmp;
        bool inside = above && (profile_is_mpi_call(profile, above) ||
                                (role == ROLE_SYSTEM && (entered[above] || above == openmp)));
        charged[call] = inside ? above : role == ROLE_OPENMP ? openmp : call;
        /* What has no name was not called: it is the frame of a signal. */
        entered[call] = role == ROLE_SYSTEM && from_user &&
                        profile_holds(profile, HOLDS_CALL_PATHS) &&
                        profile_function_of(profile, call)->kind == FUNCTION_NAMED;
    }
    free(entered);
    return charged;
}

static uint32_t number_in_lower_case(struct text_numbering *names, const char *name)
{
    char *lower = alloc_text(name);
    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    uint32_t number = text_number(names, lower);
    free(lower);
    return number;
}

/* A Fortran binding spends time around the call that it makes, which has nearly the same name. */
static void charge_bindings_to_calls(const struct profile *profile, uint32_t *charged)
{
    struct text_numbering names = {0};
    ARRAY(uint32_t) first_calls = {0}; /* by name */
    for (int is_binding = 0; is_binding <= 1; is_binding++) {
        for (uint32_t call = 1; call < profile->calls.count; call++) {
            const struct profile_function *function = profile_function_of(profile, call);
            if (charged[call] != call || is_binding == (function->kind == FUNCTION_CALL) ||
                (is_binding && !profile_is_mpi_call(profile, call)))
                continue;
            uint32_t name = number_in_lower_case(&names, function->name);
            if (!is_binding && name == first_calls.count)
                ARRAY_PUSH(&first_calls, call);
            else if (is_binding && name < first_calls.count)
                charged[call] = first_calls.items[name];
        }
    }
    for (uint32_t call = 1; call < profile->calls.count; call++)
        charged[call] = charged[charged[call]];
    free(first_calls.items);
    text_numbering_free(&names);
}

uint32_t *summary_charged_calls(const struct profile *profile)
{
    uint32_t *charged = charge_entry_points(profile);
    charge_bindings_to_calls(profile, charged);
    return charged;
}

static void add_to_function(struct tally *tally, const struct cost *cost, const void *view)
{
    const struct summary *summary = view;
    uint32_t call = summary->charged_call[report_call_of(summary->report, cost)];
    if (cost_is_cpu_time(cost))
        tally_add(tally, summary->report->profile->calls.items[call].function, CPU, cost->value);
}

static void add_to_call(struct tally *tally, const struct cost *cost, const void *view)
{
    if (cost_is_cpu_time(cost))
        tally_add(tally, report_call_of(view, cost), CPU, cost->value);
}

static bool is_named_user_code(const struct profile *profile, uint32_t call)
{
    const struct profile_function *function = profile_function_of(profile, call);
    return function->kind == FUNCTION_NAMED && profile_role(profile, function) == ROLE_USER;
}

/* The nearest such caller, if nearly all of a function's self time has the same one; or NULL. */
static const char *usual_named_caller(const struct profile *profile, const struct tally *by_call,
                                      uint32_t function, uint64_t self_ns)
{
    const struct profile_call *calls = profile->calls.items;
    uint64_t *ns_of_caller = alloc_zeroed(profile->functions.count, sizeof *ns_of_caller);
    const char *name = NULL;
    for (uint32_t call = 1; call < profile->calls.count && !name; call++) {
        uint32_t caller = calls[call].function == function ? call : 0;
        while (caller && !is_named_user_code(profile, caller))
            caller = calls[caller].parent;
        if (!caller)
            continue;
        ns_of_caller[calls[caller].function] += tally_at(by_call, call, CPU)->sum;
        if (ns_of_caller[calls[caller].function] > self_ns / 10 * 9)
            name = profile_function_of(profile, caller)->name;
    }
    free(ns_of_caller);
    return name;
}

/* An address alone tells the user nothing, so stripped code is shown with its caller. */
static void set_name(json_t *row, const struct profile *profile, const struct tally *by_call,
                     uint32_t key, uint64_t self_ns)
{
    const struct profile_function *function = &profile->functions.items[key];
    if (profile_role(profile, function) == ROLE_OPENMP) {
        row_set_text(row, "name", "(OpenMP runtime: waiting and scheduling)");
        return;
    }
    const char *caller = function->kind == FUNCTION_UNNAMED
                             ? usual_named_caller(profile, by_call, key, self_ns)
                             : NULL;
    char *name = alloc_format(caller ? "%s < %s" : "%s", function->name, caller);
    row_set_text(row, "name", name);
    free(name);
}

static json_t *make_rows(const struct report *report)
{
    json_t *stored = digest_part(report, DIGEST_TOP_FUNCTIONS);
    if (stored)
        return stored;
    const struct profile *profile = report->profile;
    struct summary summary = {report, summary_charged_calls(profile)};
    struct tally tally, by_call;
    tally_run(&by_call, &report->selection, profile->calls.count, COLUMN_COUNT, add_to_call,
              report);
    tally_run(&tally, &report->selection, profile->functions.count, COLUMN_COUNT, add_to_function,
              &summary);
    key_list ranking = TALLY_RANKING(&tally, CPU);
    json_t *rows = json_array();
    for (size_t i = 0; i < ranking.count && i < FUNCTIONS_SHOWN; i++) {
        uint32_t key = ranking.items[i];
        uint64_t self_ns = tally_at(&tally, key, CPU)->sum;
        if (i > 0 && self_ns < report->totals.sampled_ns / 200)
            break;
        json_t *row = table_add_row(rows);
        report_identify_row(report, row, key);
        set_name(row, profile, &by_call, key, self_ns);
        row_set_seconds(row, "self_s", self_ns);
        row_set_share(row, "share", self_ns, report->totals.sampled_ns);
        row_set_spread(row, &tally, key, CPU);
    }
    free(ranking.items);
    tally_free(&tally);
    tally_free(&by_call);
    free(summary.charged_call);
    return rows;
}

static void print_top(struct page *page, const struct report *report, json_t *rows,
                      const char *heading, size_t row_limit)
{
    bool several = report_has_several_ranks(report);
    struct column columns[] = {
        {"label", heading, LOOK_TEXT, COLUMN_FITS_PAGE, 0},
        {"calls", "calls", LOOK_COUNT, COLUMN_IF_ANY, 0},
        {"share", "share", LOOK_SHARE, COLUMN_IF_ANY, 0},
        {"min_s", "min", LOOK_SECONDS, COLUMN_IF_RANKS, 0},
        {"mean_s", several ? "mean" : "self", LOOK_SECONDS, 0, 0},
        {"max_s", "max", LOOK_SECONDS, COLUMN_IF_RANKS, 0},
        {"slowest_rank", "slowest", LOOK_RANK, COLUMN_IF_RANKS, 0},
        {"share", "", LOOK_BAR, COLUMN_IF_ANY, 0},
        {several ? NULL : "total_s", "total", LOOK_SECONDS, COLUMN_IF_ANY, 0},
        {0},
    };
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        columns[i] = by_event_column(report, columns[i]);
    for (size_t i = 0; i < row_limit && i < json_array_size(rows); i++) {
        char *label = alloc_format("  %s", row_text(json_array_get(rows, i), "name"));
        row_set_text(json_array_get(rows, i), "label", label);
        free(label);
    }
    page_gap(page);
    if (json_array_size(rows))
        table_print_text(page, rows, columns, row_limit, several);
}

static size_t within(size_t value, size_t least, size_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* The tables get the lines that the findings leave. */
static void print(struct page *page, const struct report *filtered, json_t *rows)
{
    struct report whole = *filtered, *report = &whole;
    whole.functions = NULL;
    if (profile_is_imported(report->profile) || !endings_print_brief(page, report)) {
        findings_print(page, report, FINDING_LINES);
        answer_print(page, report, rows);
    }
    json_t *regions = regions_view.rows(report);
    size_t rows_left = saturating_difference(
        SUMMARY_LINES - CLOSING_LINES,
        page->line_count + TABLE_HEAD_LINES * (json_array_size(regions) ? 2 : 1));
    size_t region_rows =
        json_array_size(regions) ? within(rows_left * 2 / 5, FEWEST_ROWS, REGIONS_SHOWN) : 0;
    if (profile_has_only_regions(report->profile))
        region_rows = REGIONS_SHOWN + FUNCTIONS_SHOWN;
    region_rows = region_rows < json_array_size(regions) ? region_rows : json_array_size(regions);
    char *heading =
        alloc_format("Self %s", by_event_name(report) ? by_event_name(report) : "CPU time, s");
    print_top(page, report, rows, heading,
              within(saturating_difference(rows_left, region_rows), FEWEST_ROWS, FUNCTIONS_SHOWN));
    free(heading);
    heading = alloc_format("Regions: self %s time, s", region_clock(report->profile, false));
    JSON_EACH (row, regions)
        row_mark_estimate(row, "name", "name");
    print_top(page, report, regions, heading, region_rows);
    free(heading);
    json_decref(regions);
    overall_print(page, report);
}

const struct view summary_view = {
    "summary", "the answer, on one screen (the default)", make_rows, NULL, print, NULL};
