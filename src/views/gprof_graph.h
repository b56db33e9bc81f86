/* The call graph as gprof has it: functions, arcs and cycles. Times come from sampled stacks, and
 * counts from the compiler's hooks. */
#ifndef HOOKLINE_VIEWS_GPROF_GRAPH_H
#define HOOKLINE_VIEWS_GPROF_GRAPH_H

#include "profile/selection.h"

/* A function, or a cycle as a whole. Time in one member of a cycle is not among the children of
 * another, so that the members add up to the whole. */
struct gprof_node {
    bool present;
    uint32_t cycle; /* the node of the cycle that it is a member of, or 0 */
    uint64_t self_ns, children_ns;
    uint64_t calls;           /* from any other node; of a cycle, from outside it */
    uint64_t recursive_calls; /* from itself; of a cycle, from one member to another */
};

/* An arc into a cycle has the times of the whole cycle, and one within a cycle has none. */
struct gprof_arc {
    uint32_t caller, callee;
    uint64_t self_ns, children_ns;
    uint64_t calls; /* 0 if stacks showed it but nothing counted it */
};

struct gprof_graph {
    ARRAY(struct gprof_node) nodes; /* the profile's functions by number, then the cycles */
    ARRAY(struct gprof_arc) arcs;
};

/* gprof_graph_free must follow. */
struct gprof_graph gprof_graph_of(const struct selection *selection);
void gprof_graph_free(struct gprof_graph *graph);

/* Adds a node for each set of two or more functions that all reach each other. */
void gprof_find_cycles(struct gprof_graph *graph);

/* The node that a call from outside enters: the function's cycle, or else the function. */
static inline uint32_t gprof_whole_of(const struct gprof_graph *graph, uint32_t function)
{
    return graph->nodes.items[function].cycle ? graph->nodes.items[function].cycle : function;
}

#endif
