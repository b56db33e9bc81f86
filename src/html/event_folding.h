/* Makes a process's events few enough for the page, and keeps their totals. */
#ifndef HOOKLINE_HTML_EVENT_FOLDING_H
#define HOOKLINE_HTML_EVENT_FOLDING_H

#include "profile/trace.h"

/* Beside enum trace_event_flag. */
enum folded_flag {
    EVENT_FOLDED = 1 << 6, /* it stands for several, and has the context of the longest */
    EVENT_MIXED = 1 << 7,  /* which are not all of one function */
};

/* Whether the thread was in MPI or waiting, and not at its own work. */
bool event_is_call(const struct profile *profile, const struct trace_event *event);

/* Cuts time into slots, and joins the brief events of each slot: calls by function, and others by
 * kind. Durations, calls and bytes add up, and the results lie side by side in their slot.
 * Returns the length of a slot in ns, or 0 if there were no more events than `wanted`. More than
 * that remain only if one slot holds the whole process. */
uint64_t events_fold(const struct profile *profile, struct profile_trace *trace, size_t wanted);

#endif
