/* Tarjan's strongly connected components, without recursion: a chain of calls may be very long. */
#include "base/alloc.h"
#include "views/gprof_graph.h"

struct mark {
    uint32_t next_arc; /* the first that is yet to be followed, plus one */
    uint32_t order;    /* in which it was reached, from 1 */
    uint32_t lowest;   /* the least order of an open function that it reaches */
    bool open;
};

struct search {
    struct gprof_graph *graph;
    struct mark *marks;
    uint32_t *arc_after; /* the caller's next arc, plus one */
    ARRAY(uint32_t) path, open;
    uint32_t reached;
};

static void enter(struct search *search, uint32_t function)
{
    struct mark *mark = &search->marks[function];
    mark->order = mark->lowest = ++search->reached;
    mark->open = true;
    ARRAY_PUSH(&search->path, function);
    ARRAY_PUSH(&search->open, function);
}

static void close_component(struct search *search, uint32_t first)
{
    struct gprof_graph *graph = search->graph;
    uint32_t cycle = 0, member;
    if (search->open.items[search->open.count - 1] != first) {
        cycle = (uint32_t)graph->nodes.count;
        ARRAY_ADD(&graph->nodes)->present = true;
    }
    do {
        member = search->open.items[--search->open.count];
        search->marks[member].open = false;
        graph->nodes.items[member].cycle = cycle;
    } while (member != first);
}

static void take_step(struct search *search)
{
    uint32_t function = search->path.items[search->path.count - 1];
    struct mark *mark = &search->marks[function];
    if (!mark->next_arc) {
        search->path.count--;
        if (mark->lowest == mark->order)
            close_component(search, function);
        return;
    }
    uint32_t callee = search->graph->arcs.items[mark->next_arc - 1].callee;
    const struct mark *next = &search->marks[callee];
    if (!next->order) {
        enter(search, callee); /* the same arc is looked at again on the way back */
        return;
    }
    if (next->open && next->lowest < mark->lowest)
        mark->lowest = next->lowest;
    mark->next_arc = search->arc_after[mark->next_arc - 1];
}

void gprof_find_cycles(struct gprof_graph *graph)
{
    size_t function_count = graph->nodes.count;
    struct search search = {.graph = graph,
                            .marks = alloc_zeroed(function_count, sizeof *search.marks),
                            .arc_after = alloc_zeroed(graph->arcs.count, sizeof *search.arc_after)};
    for (uint32_t arc = 0; arc < graph->arcs.count; arc++) {
        struct mark *caller = &search.marks[graph->arcs.items[arc].caller];
        search.arc_after[arc] = caller->next_arc;
        caller->next_arc = arc + 1;
    }
    for (uint32_t function = 0; function < function_count; function++) {
        if (!search.marks[function].order)
            enter(&search, function);
        while (search.path.count)
            take_step(&search);
    }
    free(search.marks);
    free(search.arc_after);
    free(search.path.items);
    free(search.open.items);
}
