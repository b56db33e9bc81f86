/* What `hookline stacks` prints of a running job. */
#ifndef HOOKLINE_LIVE_STACKS_REPORT_H
#define HOOKLINE_LIVE_STACKS_REPORT_H

#include "live/snapshot.h"
#include "profile/number_list.h"

/* An empty list stands for all ranks. Returns NULL, or a message that the caller frees. */
char *stacks_report_print(const struct running *running, const struct snapshot *snapshot,
                          const number_list *ranks, bool as_json);

#endif
