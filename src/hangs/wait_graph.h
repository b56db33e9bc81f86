/* Who waits for whom. A node can go on if any node that it leads to can, so a wait whose partners
 * are in doubt leads to all of them, and no hang is claimed that is none. */
#ifndef HOOKLINE_HANGS_WAIT_GRAPH_H
#define HOOKLINE_HANGS_WAIT_GRAPH_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

enum outlook {
    OUTLOOK_NEVER,
    OUTLOOK_UNKNOWN, /* it depends on something that Hookline does not see */
    OUTLOOK_GOES_ON,
};

struct wait_node {
    enum outlook own, outlook;
    ARRAY(uint32_t) targets;
    uint32_t knot; /* shared by the nodes that lead to each other */
    bool is_end;   /* its knot leads to no other */
    bool is_reached;
};

typedef ARRAY(struct wait_node) wait_graph;

uint32_t wait_graph_add(wait_graph *graph, enum outlook own);
void wait_graph_link(wait_graph *graph, uint32_t from, uint32_t to);

/* Sets each node's outlook, knot and is_end. */
void wait_graph_solve(wait_graph *graph);

/* Marks the node and all that it leads to. */
void wait_graph_reach(wait_graph *graph, uint32_t node);

void wait_graph_free(wait_graph *graph);

#endif
