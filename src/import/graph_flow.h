/* One event of a call graph as a flow, from the outermost callers to the lines that cost. */
#ifndef HOOKLINE_IMPORT_GRAPH_FLOW_H
#define HOOKLINE_IMPORT_GRAPH_FLOW_H

#include "import/call_graph.h"

/* Lowers the costs of calls until none flows in a circle, and no function is given more than it
 * spends. Own costs stay. Returns the functions, callees before their callers; the caller frees
 * them. */
uint32_t *graph_flow_settle(struct call_graph *graph, size_t event);

/* Adds `cost` that no line has, beneath the functions whose calls cost more than they account for.
 */
void graph_flow_add_remainder(struct call_graph *graph, size_t event, uint64_t cost);

#endif
