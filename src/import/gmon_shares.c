#include "import/gmon_shares.h"

#include "base/alloc.h"
#include "base/components.h"

struct sharing {
    const struct graph_step *steps;
    uint64_t *costs;
    struct step_lists lists[2]; /* by enum step_end */
    uint32_t *components;
    /* By function. */
    uint64_t *loads[2]; /* what it spends other than in its cycle; what it gets from outside */
    uint32_t *reached_by[2];
};

static bool stays_inside(const struct sharing *sharing, uint32_t index)
{
    const struct graph_step *step = &sharing->steps[index];
    return step->callee != NO_CALLEE &&
           sharing->components[step->callee] == sharing->components[step->function];
}

/* Nothing tells how time passes within a cycle. It takes the shortest ways: from the hub to where
 * it is spent (BY_CALLER), and from where it enters to the hub (BY_CALLEE). */
static void route(struct sharing *sharing, uint32_t hub, enum step_end end)
{
    uint32_t *reached_by = sharing->reached_by[end];
    ARRAY(uint32_t) queue = {0};
    ARRAY_PUSH(&queue, hub);
    for (size_t i = 0; i < queue.count; i++) {
        STEPS_EACH (index, &sharing->lists[end], queue.items[i]) {
            const struct graph_step *step = &sharing->steps[index];
            uint32_t far = end == BY_CALLER ? step->callee : step->function;
            if (!stays_inside(sharing, index) || far == hub || reached_by[far])
                continue;
            reached_by[far] = index + 1;
            ARRAY_PUSH(&queue, far);
        }
    }
    for (size_t i = queue.count; i-- > 1;) {
        uint32_t far = queue.items[i], index = reached_by[far] - 1;
        const struct graph_step *step = &sharing->steps[index];
        sharing->costs[index] += sharing->loads[end][far];
        sharing->loads[end][end == BY_CALLER ? step->function : step->callee] +=
            sharing->loads[end][far];
    }
    free(queue.items);
}

static void share_component(struct sharing *sharing, const uint32_t *members, size_t count)
{
    uint64_t *spent = sharing->loads[BY_CALLER], *given = sharing->loads[BY_CALLEE];
    uint64_t total = 0, calls = 0;
    for (size_t i = 0; i < count; i++) {
        STEPS_EACH (step, &sharing->lists[BY_CALLER], members[i])
            spent[members[i]] += sharing->costs[step];
        STEPS_EACH (step, &sharing->lists[BY_CALLEE], members[i])
            calls += stays_inside(sharing, step) ? 0 : sharing->steps[step].calls;
        total += spent[members[i]];
    }
    uint32_t hub = members[0];
    for (size_t i = 0; i < count; i++) {
        STEPS_EACH (step, &sharing->lists[BY_CALLEE], members[i]) {
            if (stays_inside(sharing, step))
                continue;
            sharing->costs[step] = cost_share(total, sharing->steps[step].calls, calls);
            total -= sharing->costs[step];
            calls -= sharing->steps[step].calls;
            given[members[i]] += sharing->costs[step];
        }
        hub = given[members[i]] > given[hub] ? members[i] : hub;
    }
    route(sharing, hub, BY_CALLER);
    route(sharing, hub, BY_CALLEE);
}

static uint32_t *find_components(const struct call_graph *graph)
{
    ARRAY(struct directed_edge) edges = {0};
    ARRAY_EACH (step, &graph->steps)
        if (step->callee != NO_CALLEE)
            ARRAY_PUSH(&edges, (struct directed_edge){step->function, step->callee});
    uint32_t *components = components_of(graph->functions.count, edges.items, edges.count);
    free(edges.items);
    return components;
}

static int by_component(const void *first, const void *second, void *components)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    int order = COMPARE(((const uint32_t *)components)[a], ((const uint32_t *)components)[b]);
    return order ? order : COMPARE(a, b);
}

void gmon_shares_assign(struct call_graph *graph)
{
    size_t count = graph->functions.count;
    struct sharing sharing = {.steps = graph->steps.items,
                              .costs = call_graph_costs(graph, 0),
                              .components = find_components(graph)};
    for (enum step_end end = BY_CALLER; end <= BY_CALLEE; end++) {
        sharing.lists[end] = step_lists_of(graph, end);
        sharing.loads[end] = alloc_zeroed(count, sizeof(uint64_t));
        sharing.reached_by[end] = alloc_zeroed(count, sizeof(uint32_t));
    }
    uint32_t *order = alloc_zeroed(count, sizeof *order);
    for (uint32_t function = 0; function < count; function++)
        order[function] = function;
    qsort_r(order, count, sizeof *order, by_component, sharing.components);
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && sharing.components[order[next]] == sharing.components[order[first]])
            next++;
        share_component(&sharing, order + first, next - first);
    }
    for (enum step_end end = BY_CALLER; end <= BY_CALLEE; end++) {
        step_lists_free(&sharing.lists[end]);
        free(sharing.loads[end]);
        free(sharing.reached_by[end]);
    }
    free(order);
    free(sharing.components);
}
