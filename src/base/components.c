/* Tarjan's strongly connected components, without recursion: a chain of calls may be very long. */
#include "base/components.h"

#include <stdbool.h>

#include "base/alloc.h"
#include "base/array.h"

struct mark {
    uint32_t next_edge; /* the first that is yet to be followed, plus one */
    uint32_t order;     /* in which it was reached, from 1 */
    uint32_t lowest;    /* the least order of an open node that it reaches */
    bool open;
};

struct search {
    const struct directed_edge *edges;
    uint32_t *components, component_count;
    struct mark *marks;
    uint32_t *edge_after; /* the source's next edge, plus one */
    ARRAY(uint32_t) path, open;
    uint32_t reached;
};

static void enter(struct search *search, uint32_t node)
{
    struct mark *mark = &search->marks[node];
    mark->order = mark->lowest = ++search->reached;
    mark->open = true;
    ARRAY_PUSH(&search->path, node);
    ARRAY_PUSH(&search->open, node);
}

static void close_component(struct search *search, uint32_t first)
{
    uint32_t member;
    do {
        member = search->open.items[--search->open.count];
        search->marks[member].open = false;
        search->components[member] = search->component_count;
    } while (member != first);
    search->component_count++;
}

static void take_step(struct search *search)
{
    uint32_t node = search->path.items[search->path.count - 1];
    struct mark *mark = &search->marks[node];
    if (!mark->next_edge) {
        search->path.count--;
        if (mark->lowest == mark->order)
            close_component(search, node);
        return;
    }
    uint32_t target = search->edges[mark->next_edge - 1].to;
    const struct mark *next = &search->marks[target];
    if (!next->order) {
        enter(search, target); /* the same edge is looked at again on the way back */
        return;
    }
    if (next->open && next->lowest < mark->lowest)
        mark->lowest = next->lowest;
    mark->next_edge = search->edge_after[mark->next_edge - 1];
}

uint32_t *components_of(size_t node_count, const struct directed_edge *edges, size_t edge_count)
{
    struct search search = {.edges = edges,
                            .components = alloc_zeroed(node_count, sizeof *search.components),
                            .marks = alloc_zeroed(node_count, sizeof *search.marks),
                            .edge_after = alloc_zeroed(edge_count, sizeof *search.edge_after)};
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        struct mark *source = &search.marks[edges[edge].from];
        search.edge_after[edge] = source->next_edge;
        source->next_edge = edge + 1;
    }
    for (uint32_t node = 0; node < node_count; node++) {
        if (!search.marks[node].order)
            enter(&search, node);
        while (search.path.count)
            take_step(&search);
    }
    free(search.marks);
    free(search.edge_after);
    free(search.path.items);
    free(search.open.items);
    return search.components;
}
