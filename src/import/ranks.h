/* Makes one job of the processes that were read. */
#ifndef HOOKLINE_IMPORT_RANKS_H
#define HOOKLINE_IMPORT_RANKS_H

#include "import/builder.h"

/* Numbers and sorts them, and drops a rank that was read twice. Returns NULL, or why they cannot be
 * one job, which the caller frees. */
char *import_ranks_settle(struct builder *builder);

#endif
