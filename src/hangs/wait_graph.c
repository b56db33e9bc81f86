#include "hangs/wait_graph.h"

#include "base/alloc.h"

typedef ARRAY(uint32_t) node_list;

uint32_t wait_graph_add(wait_graph *graph, enum outlook own)
{
    ARRAY_PUSH(graph, (struct wait_node){.own = own});
    return (uint32_t)graph->count - 1;
}

void wait_graph_link(wait_graph *graph, uint32_t from, uint32_t to)
{
    ARRAY_PUSH(&graph->items[from].targets, to);
}

/* Tarjan's search, without recursion, since a chain may be as long as the job has ranks. */
struct search {
    struct visit {
        uint32_t order, lowest, next_target; /* an order of 0: not yet visited */
    } * visits;
    node_list path, open;
    uint32_t visited, knots;
};

/* All that the knot leads to is closed already. */
static void close_knot(wait_graph *graph, struct search *search, uint32_t root)
{
    size_t first = search->open.count;
    uint32_t knot = ++search->knots;
    do
        graph->items[search->open.items[--first]].knot = knot;
    while (search->open.items[first] != root);
    enum outlook best = OUTLOOK_NEVER;
    bool is_end = true;
    for (size_t i = first; i < search->open.count; i++) {
        const struct wait_node *node = &graph->items[search->open.items[i]];
        best = node->own > best ? node->own : best;
        ARRAY_EACH (target, &node->targets) {
            is_end &= graph->items[*target].knot == knot;
            best = graph->items[*target].outlook > best ? graph->items[*target].outlook : best;
        }
    }
    while (search->open.count > first) {
        struct wait_node *node = &graph->items[search->open.items[--search->open.count]];
        node->outlook = best;
        node->is_end = is_end;
    }
}

static void enter(struct search *search, uint32_t node)
{
    search->visits[node].order = search->visits[node].lowest = ++search->visited;
    ARRAY_PUSH(&search->path, node);
    ARRAY_PUSH(&search->open, node);
}

static void step(wait_graph *graph, struct search *search)
{
    uint32_t at = search->path.items[search->path.count - 1];
    struct visit *visit = &search->visits[at];
    if (visit->next_target == graph->items[at].targets.count) {
        search->path.count--;
        if (visit->lowest == visit->order)
            close_knot(graph, search, at);
        return;
    }
    uint32_t target = graph->items[at].targets.items[visit->next_target];
    if (!search->visits[target].order) {
        enter(search, target);
        return;
    }
    if (!graph->items[target].knot && search->visits[target].lowest < visit->lowest)
        visit->lowest = search->visits[target].lowest;
    visit->next_target++;
}

void wait_graph_solve(wait_graph *graph)
{
    struct search search = {.visits = alloc_zeroed(graph->count, sizeof *search.visits)};
    for (uint32_t node = 0; node < graph->count; node++) {
        if (!search.visits[node].order)
            enter(&search, node);
        while (search.path.count)
            step(graph, &search);
    }
    free(search.visits);
    free(search.path.items);
    free(search.open.items);
}

void wait_graph_reach(wait_graph *graph, uint32_t node)
{
    node_list due = {0};
    ARRAY_PUSH(&due, node);
    while (due.count) {
        struct wait_node *at = &graph->items[due.items[--due.count]];
        if (at->is_reached)
            continue;
        at->is_reached = true;
        ARRAY_EACH (target, &at->targets)
            ARRAY_PUSH(&due, *target);
    }
    free(due.items);
}

void wait_graph_free(wait_graph *graph)
{
    ARRAY_EACH (node, graph)
        free(node->targets.items);
    free(graph->items);
}
