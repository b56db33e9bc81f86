/* Derives call paths from a call graph. Each line and each call keeps its cost exactly, and so each
 * function its total; which of a function's callers a callee's cost belongs to is an estimate. */
#ifndef HOOKLINE_IMPORT_GRAPH_TREE_H
#define HOOKLINE_IMPORT_GRAPH_TREE_H

#include "import/call_graph.h"

struct graph_tree {
    /* The parent and the step of each node. A node is its number plus one, and 0 is the root.
     * Paths that found no room begin with NO_STEP. */
    struct pair_numbering nodes;
    ARRAY(uint64_t) costs; /* by node, of one event; only own work has any */
};

/* Replaces the tree's costs with those of `event`, and adds the nodes that they need. The costs of
 * the graph's calls are settled first. A zeroed tree is empty. */
void graph_tree_grow(struct graph_tree *tree, struct call_graph *graph, size_t event);
void graph_tree_free(struct graph_tree *tree);

#endif
