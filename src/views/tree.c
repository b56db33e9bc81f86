/* The call tree: the regions, and beneath each the stacks that were sampled while it was open. */
#include <string.h>

#include "base/alloc.h"
#include "views/view.h"

enum { CPU, SELF_CPU, OFF_CPU, WALL, SELF_WALL, CALLS, COLUMN_COUNT };
enum { LEAST_PERCENT = 1, INDENT_LIMIT = 60 };

struct tree {
    const struct report *report;
    struct tally tally;
    uint32_t *first_child, *next_sibling; /* heaviest first; 0 ends a list */
};

/* With --function, only the paths that lead through it. */
static bool passes_filter(const struct report *report, uint32_t call)
{
    for (; call && report->functions; call = report->profile->calls.items[call].parent)
        if (report->functions[report->profile->calls.items[call].function])
            return true;
    return !report->functions;
}

static void add_cost(struct tally *tally, const struct cost *cost, const void *view)
{
    const struct report *report = view;
    uint32_t leaf = report_call_of(report, cost);
    size_t column = cost_is_cpu_time(cost)                  ? CPU
                    : cost->metric == METRIC_BLOCKED_NS     ? OFF_CPU
                    : cost->metric == METRIC_REGION_SELF_NS ? WALL
                    : cost->metric == METRIC_CALLS          ? CALLS
                                                            : COLUMN_COUNT;
    if (column == COLUMN_COUNT || !passes_filter(report, leaf))
        return;
    tally_add(tally, leaf,
              column == CPU    ? SELF_CPU
              : column == WALL ? SELF_WALL
                               : column,
              cost->value);
    for (uint32_t call = leaf; call && column != CALLS;
         call = report->profile->calls.items[call].parent)
        tally_add(tally, call, column, cost->value);
}

static uint64_t sum_at(const struct tree *tree, uint32_t call, size_t column)
{
    return tally_at(&tree->tally, call, column)->sum;
}

static void link_children(struct tree *tree)
{
    const struct profile *profile = tree->report->profile;
    tree->first_child = alloc_zeroed(profile->calls.count, sizeof *tree->first_child);
    tree->next_sibling = alloc_zeroed(profile->calls.count, sizeof *tree->next_sibling);
    key_list ranking = TALLY_RANKING(&tree->tally, WALL, CPU, OFF_CPU, CALLS);
    for (size_t i = ranking.count; i-- > 0;) {
        uint32_t call = ranking.items[i], parent = profile->calls.items[call].parent;
        tree->next_sibling[call] = tree->first_child[parent];
        tree->first_child[parent] = call;
    }
    free(ranking.items);
}

static void fill_row(json_t *row, const struct tree *tree, uint32_t call, uint32_t depth)
{
    const struct profile *profile = tree->report->profile;
    const struct profile_function *function = profile_function_of(profile, call);
    bool region = function->kind == FUNCTION_REGION;
    uint32_t parent = profile->calls.items[call].parent;
    row_set_count(row, "id", call);
    row_set_count_if(row, "parent", parent, parent);
    row_set_count(row, "depth", depth);
    row_set_text(row, "kind", region ? "region" : "function");
    row_set_text(row, "name", function->name);
    row_set_seconds(row, "total_s", sum_at(tree, call, region ? WALL : CPU));
    row_set_seconds(row, "self_s", sum_at(tree, call, region ? SELF_WALL : SELF_CPU));
    row_set_count_if(row, "calls", region, sum_at(tree, call, CALLS));
    row_set_seconds(row, "cpu_s", sum_at(tree, call, CPU));
    row_set_seconds(row, "total_off_cpu_s", sum_at(tree, call, OFF_CPU));
    row_set_spread(row, &tree->tally, call, region ? WALL : CPU);
    row_set_text(row, "role", module_role_name(profile_role(profile, function)));
}

static json_t *make_rows(const struct report *report)
{
    struct tree tree = {.report = report};
    tally_run(&tree.tally, &report->selection, report->profile->calls.count, COLUMN_COUNT, add_cost,
              report);
    link_children(&tree);
    json_t *rows = json_array();
    uint32_t depth = 0;
    for (uint32_t call = tree.first_child[0]; call;) {
        fill_row(table_add_row(rows), &tree, call, depth);
        if (tree.first_child[call]) {
            call = tree.first_child[call];
            depth++;
            continue;
        }
        for (; call && !tree.next_sibling[call]; depth--)
            call = report->profile->calls.items[call].parent;
        call = tree.next_sibling[call];
    }
    free(tree.first_child);
    free(tree.next_sibling);
    tally_free(&tree.tally);
    return rows;
}

static bool is_region(const json_t *row)
{
    return strcmp(row_text(row, "kind"), "region") == 0;
}

static double weight_of(const json_t *row)
{
    double sampled = row_number(row, "cpu_s") + row_number(row, "total_off_cpu_s");
    return is_region(row) && row_number(row, "total_s") > sampled ? row_number(row, "total_s")
                                                                  : sampled;
}

/* A stack's outer frames say little: those of libc's start-up, and beneath a region the callers
 * that all its samples share. */
static bool only_leads_in(const json_t *row, const json_t *next, bool in_region, double least)
{
    const char *role = row_text(row, "role");
    if (is_region(row) || !role || !next || row_number(next, "depth") <= row_number(row, "depth") ||
        weight_of(row) - weight_of(next) >= least || row_number(row, "self_s") >= least)
        return false;
    const char *next_role = row_text(next, "role");
    return strcmp(role, "system") == 0 || strcmp(row_text(row, "name"), "_start") == 0 ||
           (in_region && next_role && strcmp(next_role, "user") == 0) ||
           (row_number(row, "depth") == 0 && next_role && strcmp(next_role, "system") == 0);
}

struct level {
    int indent;      /* of the children */
    bool leading_in; /* no function has been shown since the root or the last region */
    bool in_region;
};

static json_t *choose_shown(const struct report *report, json_t *rows)
{
    double whole = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (row_number(json_array_get(rows, i), "depth") == 0)
            whole += weight_of(json_array_get(rows, i));
    double least = report->all ? 0 : whole * LEAST_PERCENT / 100;
    json_t *shown = json_array();
    ARRAY(struct level) levels = {0};
    ARRAY_PUSH(&levels, (struct level){0, true, false});
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        levels.count = (size_t)row_number(row, "depth") + 1;
        struct level level = levels.items[levels.count - 1];
        if (weight_of(row) >= least &&
            !(level.leading_in &&
              only_leads_in(row, json_array_get(rows, i + 1), level.in_region, least))) {
            char *label = alloc_format(is_region(row) ? "%*s[%s]" : "%*s%s",
                                       level.indent < INDENT_LIMIT ? level.indent : INDENT_LIMIT,
                                       "", row_text(row, "name"));
            row_set_text(row, "label", label);
            free(label);
            json_array_append(shown, row);
            level = (struct level){level.indent + 2, is_region(row), is_region(row)};
        }
        ARRAY_PUSH(&levels, level);
    }
    free(levels.items);
    return shown;
}

static void print(struct page *page, const struct report *report, json_t *rows)
{
    static const struct column columns[] = {
        {"total_s", "total", LOOK_SECONDS, 0, 0},
        {"self_s", "self", LOOK_SECONDS, 0, 0},
        {"total_off_cpu_s", "off CPU", LOOK_SECONDS, COLUMN_IF_ANY, 0},
        {"calls", "calls", LOOK_COUNT, COLUMN_IF_ANY, 0},
        SPREAD_COLUMNS,
        {"label", "call path", LOOK_TEXT, 0, 0},
        {0},
    };
    json_t *shown = choose_shown(report, rows);
    bool has_regions = json_array_size(rows) && is_region(json_array_get(rows, 0));
    struct report uncut = *report;
    uncut.all = true;
    view_print_table(page, &uncut, shown, columns,
                     has_regions
                         ? "Functions in CPU seconds, from samples; [regions] in wall seconds."
                         : "CPU seconds, estimated from samples.",
                     "total");
    if (json_array_size(shown) < json_array_size(rows))
        page_say(page, STYLE_FAINT,
                 "Paths under %d%% and the outermost frames are left out; --all shows them.",
                 LEAST_PERCENT);
    json_decref(shown);
}

const struct view tree_view = {
    "tree", "the call tree from the top down, beneath the open regions", make_rows,
    "id,parent,depth,kind,name,total_s,self_s,calls,cpu_s,total_off_cpu_s," SPREAD_KEYS ",role",
    print};
