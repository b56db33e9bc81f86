#include "import/call_graph.h"

#include "base/alloc.h"

const char *call_graph_text(struct call_graph *graph, const char *text)
{
    if (!text)
        return NULL;
    uint32_t number = text_number(&graph->texts, text);
    return graph->texts.texts.items[number];
}

uint32_t call_graph_step(struct call_graph *graph, uint32_t function, uint32_t callee,
                         const char *file, uint32_t line)
{
    uint32_t place = pair_number(&graph->places, (uintptr_t)file, line);
    uint32_t step = pair_number(&graph->step_keys, (uint64_t)function << 32 | callee, place);
    if (step == graph->steps.count)
        ARRAY_PUSH(&graph->steps, (struct graph_step){function, callee, file, line, 0, 0});
    return step;
}

uint64_t *call_graph_costs(struct call_graph *graph, size_t event)
{
    ARRAY_EXTEND(&graph->costs[event], graph->steps.count + 1);
    return graph->costs[event].items;
}

void call_graph_add_cost(struct call_graph *graph, uint32_t step, size_t event, uint64_t cost)
{
    call_graph_costs(graph, event)[step] += cost;
}

void call_graph_free(struct call_graph *graph)
{
    free(graph->functions.items);
    free(graph->steps.items);
    for (size_t event = 0; event < COUNTER_LIMIT; event++)
        free(graph->costs[event].items);
    text_numbering_free(&graph->texts);
    pair_numbering_free(&graph->places);
    pair_numbering_free(&graph->step_keys);
    *graph = (struct call_graph){0};
}

struct step_lists step_lists_of(const struct call_graph *graph, enum step_end end)
{
    struct step_lists lists = {alloc_zeroed(graph->functions.count, sizeof *lists.first),
                               alloc_zeroed(graph->steps.count, sizeof *lists.next)};
    for (size_t function = 0; function < graph->functions.count; function++)
        lists.first[function] = NO_STEP;
    for (uint32_t i = (uint32_t)graph->steps.count; i-- > 0;) {
        const struct graph_step *step = &graph->steps.items[i];
        uint32_t function = end == BY_CALLER ? step->function : step->callee;
        if (function == NO_CALLEE)
            continue;
        lists.next[i] = lists.first[function];
        lists.first[function] = i;
    }
    return lists;
}

void step_lists_free(struct step_lists *lists)
{
    free(lists->first);
    free(lists->next);
}
