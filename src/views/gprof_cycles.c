#include "base/alloc.h"
#include "base/components.h"
#include "views/gprof_graph.h"

void gprof_find_cycles(struct gprof_graph *graph)
{
    size_t function_count = graph->nodes.count;
    struct directed_edge *edges = alloc_zeroed(graph->arcs.count, sizeof *edges);
    for (size_t i = 0; i < graph->arcs.count; i++)
        edges[i] = (struct directed_edge){graph->arcs.items[i].caller, graph->arcs.items[i].callee};
    uint32_t *components = components_of(function_count, edges, graph->arcs.count);
    uint32_t *sizes = alloc_zeroed(function_count, sizeof *sizes);
    uint32_t *cycles = alloc_zeroed(function_count, sizeof *cycles);
    for (size_t function = 0; function < function_count; function++)
        sizes[components[function]]++;
    for (size_t component = 0; component < function_count; component++) {
        if (sizes[component] < 2)
            continue;
        cycles[component] = (uint32_t)graph->nodes.count;
        ARRAY_ADD(&graph->nodes)->present = true;
    }
    for (size_t function = 0; function < function_count; function++)
        graph->nodes.items[function].cycle = cycles[components[function]];
    free(cycles);
    free(sizes);
    free(components);
    free(edges);
}
