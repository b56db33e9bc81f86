#include "views/gprof_graph.h"

#include <string.h>

#include "base/alloc.h"
#include "profile/call_arcs.h"
#include "profile/tally.h"

/* One frame in the tree of sampled stacks. Step 0 is the root, and parents precede children. */
struct step {
    uint32_t parent, function;
    bool starts_up; /* it and all above it only lead to `main` or to a thread's function */
    uint64_t self_ns, total_ns;
    uint64_t whole_self_ns; /* of the total, what was in this function or its cycle */
};

struct builder {
    const struct profile *profile;
    struct gprof_graph graph;
    struct pair_numbering arc_keys;
    bool *hooked, *compiled_with_pg; /* by function */
    ARRAY(struct step) steps;
};

static struct gprof_arc *arc_between(struct builder *builder, uint32_t caller, uint32_t callee)
{
    struct gprof_graph *graph = &builder->graph;
    uint32_t number = pair_number(&builder->arc_keys, caller, callee);
    if (number == graph->arcs.count)
        ARRAY_PUSH(&graph->arcs, (struct gprof_arc){.caller = caller, .callee = callee});
    graph->nodes.items[caller].present = graph->nodes.items[callee].present = true;
    return &graph->arcs.items[number];
}

/* -pg counts no inlined call, so the time must stay with the function that has the count. */
static bool is_folded(const struct builder *builder, uint32_t inlined, uint32_t holder)
{
    return inlined != holder && builder->compiled_with_pg[holder] && !builder->hooked[inlined];
}

static enum module_role role_of(const struct builder *builder, uint32_t function)
{
    return profile_role(builder->profile, &builder->profile->functions.items[function]);
}

static bool is_named(const struct builder *builder, uint32_t function, const char *name)
{
    return strcmp(builder->profile->functions.items[function].name, name) == 0;
}

static bool is_spontaneous(const struct builder *builder, const struct call_arc *arc)
{
    return arc->caller == NONE || role_of(builder, arc->caller) == ROLE_HOOKLINE ||
           (role_of(builder, arc->caller) == ROLE_SYSTEM && is_named(builder, arc->callee, "main"));
}

static void add_counts(struct builder *builder, const struct selection *selection)
{
    struct call_arcs counted = call_arcs_of(selection);
    ARRAY_EACH (arc, &counted.arcs)
        (arc->source == CALLS_FROM_HOOKS ? builder->hooked
                                         : builder->compiled_with_pg)[arc->callee] = true;
    ARRAY_EACH (arc, &counted.arcs) {
        struct gprof_node *callee = &builder->graph.nodes.items[arc->callee];
        callee->present = true;
        if (is_spontaneous(builder, arc)) {
            callee->calls += arc->count;
            continue;
        }
        uint32_t caller = is_folded(builder, arc->inlined_caller, arc->caller)
                              ? arc->caller
                              : arc->inlined_caller;
        arc_between(builder, caller, arc->callee)->calls += arc->count;
        *(caller == arc->callee ? &callee->recursive_calls : &callee->calls) += arc->count;
    }
    call_arcs_free(&counted);
}

static uint32_t add_step(struct builder *builder, uint32_t parent, uint32_t function)
{
    enum module_role role = role_of(builder, function);
    bool starts_up = builder->steps.items[parent].starts_up;
    if (starts_up && role != ROLE_SYSTEM && role != ROLE_HOOKLINE &&
        !is_named(builder, function, "_start"))
        parent = 0, starts_up = false;
    ARRAY_PUSH(&builder->steps,
               (struct step){.parent = parent, .function = function, .starts_up = starts_up});
    return (uint32_t)builder->steps.count - 1;
}

static uint32_t add_location(struct builder *builder, uint32_t step, uint32_t location)
{
    const struct profile *profile = builder->profile;
    const struct profile_location *at = &profile->locations.items[location];
    const struct profile_frame *frames = &profile->frames.items[at->first_frame];
    for (uint32_t depth = at->frame_count; depth-- > 0;) {
        uint32_t function = frames[depth].function;
        if (profile->functions.items[function].kind != FUNCTION_REGION &&
            !is_folded(builder, function, frames[at->frame_count - 1].function))
            step = add_step(builder, step, function);
    }
    return step;
}

static void add_stacks(struct builder *builder, const struct selection *selection)
{
    const struct profile *profile = builder->profile;
    uint64_t *context_ns = tally_cpu_by_context(selection);
    uint32_t *step_of = alloc_zeroed(profile->contexts.count, sizeof *step_of);
    ARRAY_ADD(&builder->steps)->starts_up = true;
    for (size_t i = 1; i < profile->contexts.count; i++) {
        const struct profile_context *context = &profile->contexts.items[i];
        step_of[i] = add_location(builder, step_of[context->parent], context->location);
        builder->steps.items[step_of[i]].self_ns += context_ns[i];
    }
    for (size_t i = builder->steps.count; i-- > 1;) {
        struct step *step = &builder->steps.items[i], *parent = &builder->steps.items[step->parent];
        step->total_ns += step->self_ns;
        parent->total_ns += step->total_ns;
        builder->graph.nodes.items[step->function].present |= step->total_ns > 0;
        /* Counts know of true recursion. In stacks, an OpenMP body has its function's name too. */
        bool left_to_counts =
            parent->function == step->function && builder->graph.nodes.items[step->function].calls;
        if (step->total_ns && step->parent && !left_to_counts)
            arc_between(builder, parent->function, step->function);
    }
    free(step_of);
    free(context_ns);
}

/* A stack that leaves a function or a cycle never returns to it, so no sample counts twice. */
static void share_out_times(struct builder *builder)
{
    struct gprof_graph *graph = &builder->graph;
    for (size_t i = builder->steps.count; i-- > 1;) {
        struct step *step = &builder->steps.items[i], *parent = &builder->steps.items[step->parent];
        graph->nodes.items[step->function].self_ns += step->self_ns;
        step->whole_self_ns += step->self_ns;
        if (!step->total_ns || !step->parent)
            continue;
        if (gprof_whole_of(graph, parent->function) == gprof_whole_of(graph, step->function)) {
            parent->whole_self_ns += step->whole_self_ns;
            continue;
        }
        struct gprof_arc *arc = arc_between(builder, parent->function, step->function);
        arc->self_ns += step->whole_self_ns;
        arc->children_ns += step->total_ns - step->whole_self_ns;
        graph->nodes.items[parent->function].children_ns += step->total_ns;
    }
}

static void sum_cycles(struct gprof_graph *graph)
{
    struct gprof_node *nodes = graph->nodes.items;
    ARRAY_EACH (member, &graph->nodes) {
        if (!member->cycle)
            continue;
        nodes[member->cycle].self_ns += member->self_ns;
        nodes[member->cycle].children_ns += member->children_ns;
        nodes[member->cycle].calls += member->calls;
    }
    ARRAY_EACH (arc, &graph->arcs) {
        uint32_t cycle = nodes[arc->callee].cycle;
        if (cycle && cycle == nodes[arc->caller].cycle && arc->caller != arc->callee) {
            nodes[cycle].calls -= arc->calls;
            nodes[cycle].recursive_calls += arc->calls;
        }
    }
}

struct gprof_graph gprof_graph_of(const struct selection *selection)
{
    size_t function_count = selection->profile->functions.count;
    struct builder builder = {.profile = selection->profile,
                              .hooked = alloc_zeroed(function_count, sizeof(bool)),
                              .compiled_with_pg = alloc_zeroed(function_count, sizeof(bool))};
    ARRAY_EXTEND(&builder.graph.nodes, function_count);
    add_counts(&builder, selection);
    add_stacks(&builder, selection);
    gprof_find_cycles(&builder.graph);
    share_out_times(&builder);
    sum_cycles(&builder.graph);
    pair_numbering_free(&builder.arc_keys);
    free(builder.hooked);
    free(builder.compiled_with_pg);
    free(builder.steps.items);
    return builder.graph;
}

void gprof_graph_free(struct gprof_graph *graph)
{
    free(graph->nodes.items);
    free(graph->arcs.items);
}
