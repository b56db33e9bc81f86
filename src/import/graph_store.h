/* Adds a call graph to a run that is being built. */
#ifndef HOOKLINE_IMPORT_GRAPH_STORE_H
#define HOOKLINE_IMPORT_GRAPH_STORE_H

#include "import/builder.h"
#include "import/call_graph.h"

/* What one event of the graph becomes. */
struct graph_event {
    enum metric metric;
    const char *name;   /* for METRIC_EVENTS */
    uint64_t sample_ns; /* for a time that also tells the number of samples; or 0 */
};

/* Its calls, and the paths that are derived from it. The costs of its calls change. */
void graph_store(struct builder *builder, struct built_process *process, uint32_t thread,
                 struct call_graph *graph, const struct graph_event *events, size_t event_count);

#endif
