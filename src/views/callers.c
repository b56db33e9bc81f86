#include <string.h>

#include "base/alloc.h"
#include "views/call_counts.h"
#include "views/view.h"

enum relation { CALLER, ITSELF, CALLEE, RELATION_COUNT };
enum { TOTAL, SELF, OFF_CPU, COLUMN_COUNT };

enum { FUNCTIONS_SHOWN = 5 };

/* An edge is a chosen function with one of its relatives. */
struct edges {
    const struct report *report;
    const bool *chosen;
    struct pair_numbering keys; /* the chosen function; the relation and the relative */
    uint32_t (*key_of_call)[RELATION_COUNT];
    struct call_counts counts;
    ARRAY(uint64_t) calls; /* by key */
};

static uint32_t number_edge(struct edges *edges, uint32_t subject, enum relation relation,
                            uint32_t relative)
{
    const struct profile *profile = edges->report->profile;
    if (!subject || !relative || !edges->chosen[profile->calls.items[subject].function] ||
        profile_function_of(profile, subject)->kind == FUNCTION_REGION ||
        profile_function_of(profile, relative)->kind == FUNCTION_REGION)
        return NONE;
    return pair_number(&edges->keys, profile->calls.items[subject].function,
                       (uint64_t)relation << 32 | profile->calls.items[relative].function);
}

static void number_edges(struct edges *edges)
{
    const struct profile *profile = edges->report->profile;
    edges->key_of_call = alloc_zeroed(profile->calls.count, sizeof *edges->key_of_call);
    for (uint32_t call = 1; call < profile->calls.count; call++) {
        uint32_t parent = profile->calls.items[call].parent;
        edges->key_of_call[call][CALLER] = number_edge(edges, call, CALLER, parent);
        edges->key_of_call[call][ITSELF] = number_edge(edges, call, ITSELF, call);
        edges->key_of_call[call][CALLEE] = number_edge(edges, parent, CALLEE, call);
    }
}

static void count_edge(struct edges *edges, uint32_t subject, enum relation relation,
                       uint32_t relative, uint64_t calls)
{
    if (subject == NONE || !edges->chosen[subject])
        return;
    /* A caller that was not counted itself needs its own row too. */
    pair_number(&edges->keys, subject, (uint64_t)ITSELF << 32 | subject);
    uint32_t key = pair_number(&edges->keys, subject, (uint64_t)relation << 32 | relative);
    ARRAY_EXTEND(&edges->calls, edges->keys.keys.count);
    edges->calls.items[key] += calls;
}

/* As in stacks, a call from inlined code is that of the inlined function. */
static void count_edges(struct edges *edges)
{
    ARRAY_EXTEND(&edges->calls, edges->keys.keys.count);
    ARRAY_EACH (arc, &edges->counts.arcs.arcs) {
        count_edge(edges, arc->callee, CALLER, arc->inlined_caller, arc->count);
        count_edge(edges, arc->callee, ITSELF, arc->callee, arc->count);
        count_edge(edges, arc->inlined_caller, CALLEE, arc->callee, arc->count);
    }
}

/* Edges that no sample met follow the others. */
static key_list rank_edges(const struct edges *edges, const struct tally *tally)
{
    key_list ranking = TALLY_RANKING(tally, TOTAL, OFF_CPU);
    bool *counted = alloc_zeroed(edges->report->profile->functions.count, sizeof *counted);
    const struct number_pair *keys = edges->keys.keys.items;
    for (uint32_t key = 0; key < edges->calls.count; key++)
        counted[keys[key].first] |= edges->calls.items[key] > 0;
    size_t sampled = ranking.count;
    for (uint32_t key = 0; key < edges->calls.count; key++)
        if (!tally_at(tally, key, TOTAL)->sum && !tally_at(tally, key, OFF_CPU)->sum &&
            (keys[key].second >> 32 == ITSELF ? counted[keys[key].first]
                                              : edges->calls.items[key] > 0))
            ARRAY_PUSH(&ranking, key);
    call_counts_sort_from(&ranking, sampled, edges->calls.items);
    free(counted);
    return ranking;
}

static void add_cost(struct tally *tally, const struct cost *cost, const void *view)
{
    const struct edges *edges = view;
    bool blocked = cost->metric == METRIC_BLOCKED_NS;
    uint32_t leaf = report_call_of(edges->report, cost);
    for (uint32_t call = leaf; call && (blocked || cost_is_cpu_time(cost));
         call = edges->report->profile->calls.items[call].parent) {
        for (int relation = 0; relation < RELATION_COUNT; relation++) {
            uint32_t key = edges->key_of_call[call][relation];
            if (key != NONE)
                tally_add(tally, key, blocked ? OFF_CPU : TOTAL, cost->value);
            if (key != NONE && call == leaf && !blocked)
                tally_add(tally, key, SELF, cost->value);
        }
    }
}

static void add_self_time(struct tally *tally, const struct cost *cost, const void *view)
{
    const struct report *report = view;
    if (cost_is_cpu_time(cost))
        tally_add(tally, report->profile->calls.items[report_call_of(report, cost)].function, 0,
                  cost->value);
}

/* Without --function, the view is of the function with the most self time. */
static bool *choose_hottest(const struct report *report)
{
    bool *chosen = alloc_zeroed(report->profile->functions.count, sizeof *chosen);
    struct tally tally;
    struct selection summed = selection_summed(&report->selection);
    tally_run(&tally, &summed, report->profile->functions.count, 1, add_self_time, report);
    key_list ranking = TALLY_RANKING(&tally, 0);
    if (ranking.count)
        chosen[ranking.items[0]] = true;
    free(ranking.items);
    tally_free(&tally);
    return chosen;
}

static void add_rows(json_t *rows, const struct edges *edges, const struct tally *tally,
                     const key_list *ranking, uint32_t own_key)
{
    static const char *const relation_names[] = {"caller", "function", "callee"};
    const struct profile_function *functions = edges->report->profile->functions.items;
    uint64_t function = edges->keys.keys.items[own_key].first;
    for (uint64_t relation = 0; relation < RELATION_COUNT; relation++) {
        ARRAY_EACH (key, ranking) {
            struct number_pair edge = edges->keys.keys.items[*key];
            if (edge.first != function || edge.second >> 32 != relation)
                continue;
            json_t *row = table_add_row(rows);
            row_set_text(row, "function", functions[function].name);
            row_set_text(row, "relation", relation_names[relation]);
            uint32_t relative = (uint32_t)edge.second;
            row_set_text(row, "name",
                         relative == NONE ? "(unknown code)" : functions[relative].name);
            row_set_seconds(row, "total_s", tally_at(tally, *key, TOTAL)->sum);
            row_set_seconds(row, "self_s", tally_at(tally, *key, SELF)->sum);
            row_set_share(row, "share", tally_at(tally, *key, TOTAL)->sum,
                          tally_at(tally, own_key, TOTAL)->sum);
            row_set_seconds(row, "total_off_cpu_s", tally_at(tally, *key, OFF_CPU)->sum);
            row_set_spread(row, tally, *key, TOTAL);
            call_counts_set(row, &edges->counts, relation == CALLEE ? relative : (uint32_t)function,
                            edges->calls.items[*key]);
        }
    }
}

static json_t *make_rows(const struct report *report)
{
    bool *hottest = report->functions ? NULL : choose_hottest(report);
    struct edges edges = {.report = report,
                          .chosen = hottest ? hottest : report->functions,
                          .counts = call_counts_of(report)};
    number_edges(&edges);
    count_edges(&edges);
    struct tally tally;
    tally_run_shared(&tally, &report->selection, edges.keys.keys.count, COLUMN_COUNT, add_cost,
                     &edges);
    key_list ranking = rank_edges(&edges, &tally);
    json_t *rows = json_array();
    ARRAY_EACH (key, &ranking)
        if (edges.keys.keys.items[*key].second >> 32 == ITSELF)
            add_rows(rows, &edges, &tally, &ranking, *key);
    free(ranking.items);
    tally_free(&tally);
    pair_numbering_free(&edges.keys);
    free(edges.key_of_call);
    free(edges.calls.items);
    call_counts_free(&edges.counts);
    free(hottest);
    return rows;
}

static bool is_relation(const json_t *row, const char *relation)
{
    return row && strcmp(row_text(row, "relation"), relation) == 0;
}

/* Moves one function's rows out of `rows`: its callers, itself and its callees. */
static json_t *take_block(json_t *rows, size_t *next)
{
    json_t *block = json_array();
    bool seen_itself = false;
    for (json_t *row; (row = json_array_get(rows, *next)); ++*next) {
        if (seen_itself && !is_relation(row, "callee"))
            break;
        bool itself = is_relation(row, "function");
        seen_itself |= itself;
        char *label = alloc_format("%s %s",
                                   itself                       ? "==>"
                                   : is_relation(row, "caller") ? "    called by"
                                                                : "    calls",
                                   row_text(row, "name"));
        row_set_text(row, "label", label);
        json_array_append(block, row);
        free(label);
    }
    return block;
}

static void print(struct page *page, const struct report *report, json_t *rows)
{
    static const struct column columns[] = {
        {"total_s", "total", LOOK_SECONDS, 0, 0},
        {"share", "share", LOOK_SHARE, 0, 0},
        {"self_s", "self", LOOK_SECONDS, 0, 0},
        {"total_off_cpu_s", "off CPU", LOOK_SECONDS, COLUMN_IF_ANY, 0},
        CALLS_COLUMN,
        SPREAD_COLUMNS,
        {"label", "function", LOOK_TEXT, 0, 0},
        {0},
    };
    struct report uncut = *report;
    uncut.all = true;
    size_t next = 0;
    bool marked = call_counts_label(rows);
    for (int shown = 0; next < json_array_size(rows) && (report->all || shown < FUNCTIONS_SHOWN);
         shown++) {
        json_t *block = take_block(rows, &next);
        view_print_table(page, &uncut, block, columns,
                         shown ? NULL
                               : "CPU seconds that passed along each call, estimated from samples.",
                         shown ? NULL : "total");
        json_decref(block);
    }
    page_gap(page);
    if (marked)
        call_counts_explain_mark(page);
    if (next == 0)
        view_print_table(page, report, rows, columns, NULL, NULL);
    else if (next < json_array_size(rows))
        page_say(page, STYLE_FAINT, "More functions match; --all shows them.");
    else if (!report->functions)
        page_say(page, STYLE_FAINT,
                 "This function has the most self time; --function NAME picks another.");
}

const struct view callers_view = {
    "callers",
    "who calls a function (--function NAME), and what it calls",
    make_rows,
    "function,relation,name,total_s,self_s,share,total_off_cpu_s," SPREAD_KEYS ",calls,calls_exact",
    print,
    NULL};
