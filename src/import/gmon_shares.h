/* gmon.out counts calls but does not time them. */
#ifndef HOOKLINE_IMPORT_GMON_SHARES_H
#define HOOKLINE_IMPORT_GMON_SHARES_H

#include "import/call_graph.h"

/* Gives each call a cost in the first event as gprof does: a share, by its count, of the total of
 * its callee, or of the callee's whole cycle. */
void gmon_shares_assign(struct call_graph *graph);

#endif
