#include "views/gprof.h"

#include <string.h>

#include "base/alloc.h"
#include "views/gprof_graph.h"

/* In the order of an entry's lines. */
enum relation { CALLER, ITSELF, MEMBER, CALLEE };

struct line {
    uint32_t entry, node; /* whose entry it is in, and whom it names */
    enum relation relation;
    const struct gprof_arc *arc; /* of a caller or a callee */
};

struct listing {
    const struct report *report;
    struct gprof_graph graph;
    uint32_t *index, *cycle_number; /* by node, from 1 */
    bool *wanted;
    ARRAY(struct line) lines;
};

static bool is_cycle(const struct listing *listing, uint32_t node)
{
    return node >= listing->report->profile->functions.count;
}

static int costliest_first(const void *first, const void *second, void *context)
{
    const struct listing *listing = context;
    uint32_t i = *(const uint32_t *)first, j = *(const uint32_t *)second;
    const struct gprof_node *a = &listing->graph.nodes.items[i],
                            *b = &listing->graph.nodes.items[j];
    int order = COMPARE(b->self_ns + b->children_ns, a->self_ns + a->children_ns);
    if (order || is_cycle(listing, i) || is_cycle(listing, j))
        return order ? order : COMPARE(j, i);
    const struct profile_function *functions = listing->report->profile->functions.items;
    order = a->self_ns != b->self_ns ? COMPARE(a->self_ns, b->self_ns)
            : a->calls != b->calls   ? COMPARE(b->calls, a->calls)
                                     : strcmp(functions[i].name, functions[j].name);
    return order ? order : COMPARE(i, j);
}

static void number_nodes(struct listing *listing)
{
    uint32_t *order = alloc_zeroed(listing->graph.nodes.count, sizeof *order);
    uint32_t count = 0, cycles = 0;
    for (uint32_t node = 0; node < listing->graph.nodes.count; node++)
        if (listing->graph.nodes.items[node].present)
            order[count++] = node;
    qsort_r(order, count, sizeof *order, costliest_first, listing);
    for (uint32_t place = 0; place < count; place++) {
        uint32_t node = order[place];
        listing->index[node] = place + 1;
        if (is_cycle(listing, node))
            listing->cycle_number[node] = ++cycles;
        else if (report_wants_function(listing->report, node))
            listing->wanted[node] = listing->wanted[gprof_whole_of(&listing->graph, node)] = true;
    }
    free(order);
}

static bool is_within_whole(const struct gprof_graph *graph, const struct gprof_arc *arc)
{
    return gprof_whole_of(graph, arc->caller) == gprof_whole_of(graph, arc->callee);
}

/* As in gprof, the weightiest arcs stand next to the function, and recursion farthest from it. */
static int nearest_first(const struct gprof_graph *graph, const struct gprof_arc *a,
                         const struct gprof_arc *b)
{
    int order = COMPARE(is_within_whole(graph, a) + (a->caller == a->callee),
                        is_within_whole(graph, b) + (b->caller == b->callee));
    order = order ? order : COMPARE(b->self_ns + b->children_ns, a->self_ns + a->children_ns);
    return order ? order : COMPARE(b->calls, a->calls);
}

static int in_printed_order(const void *first, const void *second, void *context)
{
    const struct listing *listing = context;
    const struct line *a = first, *b = second;
    if (a->entry != b->entry)
        return COMPARE(listing->index[a->entry], listing->index[b->entry]);
    if (a->relation != b->relation)
        return COMPARE(a->relation, b->relation);
    int order = a->arc ? nearest_first(&listing->graph, a->arc, b->arc) : 0;
    order = order ? order : COMPARE(listing->index[a->node], listing->index[b->node]);
    return a->relation == CALLER ? -order : order;
}

static void add_line(struct listing *listing, struct line line)
{
    if (listing->wanted[line.entry])
        ARRAY_PUSH(&listing->lines, line);
}

static void list_lines(struct listing *listing)
{
    const struct gprof_graph *graph = &listing->graph;
    for (uint32_t node = 0; node < graph->nodes.count; node++) {
        add_line(listing, (struct line){node, node, ITSELF, NULL});
        if (graph->nodes.items[node].cycle)
            add_line(listing, (struct line){graph->nodes.items[node].cycle, node, MEMBER, NULL});
    }
    ARRAY_EACH (arc, &graph->arcs) {
        add_line(listing, (struct line){arc->callee, arc->caller, CALLER, arc});
        add_line(listing, (struct line){arc->caller, arc->callee, CALLEE, arc});
    }
    if (listing->lines.count)
        qsort_r(listing->lines.items, listing->lines.count, sizeof *listing->lines.items,
                in_printed_order, listing);
}

static void set_identity(json_t *row, const struct listing *listing, uint32_t node)
{
    const struct profile *profile = listing->report->profile;
    uint32_t cycle = listing->cycle_number[gprof_whole_of(&listing->graph, node)];
    const struct profile_function *function =
        is_cycle(listing, node) ? NULL : &profile->functions.items[node];
    char *whole = function ? NULL : alloc_format("<cycle %u as a whole>", cycle);
    row_set_count(row, "index", listing->index[node]);
    row_set_text(row, "name", function ? function->name : whole);
    row_set_count_if(row, "cycle", cycle, cycle);
    row_set_text(row, "module",
                 function && function->module != NONE
                     ? profile->modules.items[function->module].path
                     : NULL);
    free(whole);
}

static void set_times(json_t *row, const struct report *report, uint64_t self_ns,
                      uint64_t children_ns)
{
    row_set_seconds(row, "self_s", self_ns);
    row_set_seconds(row, "children_s", children_ns);
    row_set_share(row, "share", self_ns + children_ns, report->totals.sampled_ns);
}

static void set_node_figures(json_t *row, const struct listing *listing, uint32_t number)
{
    const struct gprof_node *node = &listing->graph.nodes.items[number];
    bool counted = node->calls || node->recursive_calls;
    set_times(row, listing->report, node->self_ns, node->children_ns);
    row_set_count_if(row, "calls", counted, node->calls);
    row_set_count_if(row, "recursive_calls", counted, node->recursive_calls);
}

static void set_arc_figures(json_t *row, const struct listing *listing, const struct gprof_arc *arc)
{
    const struct gprof_graph *graph = &listing->graph;
    row_set_count_if(row, "calls", arc->calls, arc->calls);
    if (is_within_whole(graph, arc))
        return;
    uint64_t of_calls = graph->nodes.items[gprof_whole_of(graph, arc->callee)].calls;
    set_times(row, listing->report, arc->self_ns, arc->children_ns);
    row_set_count_if(row, "of_calls", of_calls, of_calls);
}

static void fill_row(json_t *row, const struct listing *listing, const struct line *line)
{
    static const char *const relations[] = {"caller", "function", "member", "callee"};
    static const char *const figures[] = {"self_s", "children_s", "share",
                                          "calls",  "of_calls",   "recursive_calls"};
    row_set_count(row, "entry", listing->index[line->entry]);
    row_set_text(row, "relation",
                 is_cycle(listing, line->node) ? "cycle" : relations[line->relation]);
    set_identity(row, listing, line->node);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        json_object_set_new(row, figures[i], json_null());
    if (line->arc)
        set_arc_figures(row, listing, line->arc);
    else
        set_node_figures(row, listing, line->node);
}

static json_t *make_rows(const struct report *report)
{
    struct listing listing = {.report = report, .graph = gprof_graph_of(&report->selection)};
    size_t node_count = listing.graph.nodes.count;
    listing.index = alloc_zeroed(node_count, sizeof *listing.index);
    listing.cycle_number = alloc_zeroed(node_count, sizeof *listing.cycle_number);
    listing.wanted = alloc_zeroed(node_count, sizeof *listing.wanted);
    number_nodes(&listing);
    list_lines(&listing);
    json_t *rows = json_array();
    ARRAY_EACH (line, &listing.lines)
        fill_row(table_add_row(rows), &listing, line);
    free(listing.index);
    free(listing.cycle_number);
    free(listing.wanted);
    free(listing.lines.items);
    gprof_graph_free(&listing.graph);
    return rows;
}

const struct view gprof_view = {
    "gprof",
    "the flat profile and the call graph, laid out as gprof does",
    make_rows,
    "entry,relation,index,name,cycle,self_s,children_s,share,calls,of_calls,recursive_calls,module",
    gprof_print,
    NULL};
