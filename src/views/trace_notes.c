/* Says what a trace holds, and what it lacks. */
#include "profile/trace.h"
#include "views/notes.h"

static void note_contents(json_t *notes, const struct trace_summary *trace)
{
    if (!trace->events)
        notes_add(notes, "trace", NOTE_QUIET,
                  "The trace is empty: it holds only regions and MPI calls.");
    else
        notes_add(notes, "trace", NOTE_QUIET, "The trace holds %llu event%s and %llu message%s.",
                  (unsigned long long)trace->events, plural(trace->events),
                  (unsigned long long)trace->messages, plural(trace->messages));
    if (trace->unmatched_messages)
        notes_add(notes, "trace-unmatched", NOTE_QUIET,
                  "Sends and receives whose other end is not in the trace: %llu.",
                  (unsigned long long)trace->unmatched_messages);
}

void notes_add_trace(json_t *notes, const struct report *report)
{
    struct trace_summary trace = profile_trace_summary(report->profile);
    if (!trace.is_traced)
        return;
    note_contents(notes, &trace);
    if (trace.is_cut)
        notes_add(
            notes, "trace-cut", NOTE_QUIET,
            "The trace reached --trace-limit and stopped after %s of %s; the profile is whole. "
            "Raise the limit, or pause what need not be traced.",
            figure_time((double)trace.cut_ns).text, figure_time((double)trace.end_ns).text);
    if (trace.lost_events)
        notes_add(notes, "trace-lost", NOTE_QUIET,
                  "The trace lacks %llu event%s that came faster than they could be saved; the "
                  "profile counts them. A higher --memory-limit gives them more room.",
                  (unsigned long long)trace.lost_events, plural(trace.lost_events));
    if (trace.lacks_threads)
        notes_add(notes, "trace-lost", NOTE_QUIET,
                  "Some threads were not traced, for want of memory. Raise --memory-limit.");
    if (trace.is_damaged)
        notes_add(notes, "trace-damaged", NOTE_QUIET,
                  "The trace ends early: a " TRACE_SUFFIX
                  " file of the run is missing, is damaged or could not be written.");
}
