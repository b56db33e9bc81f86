/* The strongly connected components of a directed graph. */
#ifndef HOOKLINE_BASE_COMPONENTS_H
#define HOOKLINE_BASE_COMPONENTS_H

#include <stddef.h>
#include <stdint.h>

struct directed_edge {
    uint32_t from, to;
};

/* By node, the number of its component, from 0. No edge leads to a higher number. The caller frees
 * the result. */
uint32_t *components_of(size_t node_count, const struct directed_edge *edges, size_t edge_count);

#endif
