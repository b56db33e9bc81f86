/* Turns one image's trace into events and the ends of messages. */
#ifndef HOOKLINE_MERGE_TRACED_EVENTS_H
#define HOOKLINE_MERGE_TRACED_EVENTS_H

#include "merge/translation.h"

/* After the threads' MPI costs. */
void traced_events_add(const struct translation *threads, size_t count);

/* Keeps a span of a timeline if it is long, and there is no trace to show it. */
void traced_events_add_wait(const struct translation *translation, const struct span *span,
                            uint32_t context, bool is_unfinished);

#endif
