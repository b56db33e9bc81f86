/* The call graph with a cost for each source line and each call site. */
#ifndef HOOKLINE_EXCHANGE_LINE_GRAPH_H
#define HOOKLINE_EXCHANGE_LINE_GRAPH_H

#include "profile/selection.h"

struct line_cost {
    uint32_t function, line;
    const char *file; /* may be NULL */
    uint32_t callee;  /* NONE for the line's own cost */
    uint64_t calls;   /* 0 if they were not counted */
    /* Under recursion only the outermost call has them, so a function's callers add up. */
    uint64_t cpu_ns, off_cpu_ns;
};

typedef ARRAY(struct line_cost) line_graph;

/* Sorted by function. The calls from one function to another are counted at all sites or at none.
 * The caller frees the items. */
line_graph line_graph_of(const struct selection *selection);

#endif
