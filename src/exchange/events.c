#include "exchange/events.h"

#include "base/alloc.h"
#include "base/text.h"

static bool lacks_events(const struct trace_summary *summary)
{
    return summary->is_damaged || summary->lost_events || summary->lacks_threads;
}

char *events_describe(const struct trace_summary *summary)
{
    if (!summary->is_traced)
        return alloc_text("this timeline is drawn from samples and long waits; record with --trace "
                          "for every call and message");
    return alloc_format("this timeline is traced%s%s%s",
                        summary->is_cut ? "; it stops early, at --trace-limit" : "",
                        lacks_events(summary) ? "; some events were lost" : "",
                        summary->unmatched_messages ? "; some messages lack their other end" : "");
}

void events_warn(const struct trace_summary *summary)
{
    char *text = events_describe(summary);
    if (!summary->is_traced || summary->is_cut || lacks_events(summary) ||
        summary->unmatched_messages)
        complain("%s", text);
    free(text);
}

bool events_have_message(const struct selection *selection, const struct trace_message *message)
{
    const struct selection_request *request = selection->request;
    int rank = selection->profile->processes.items[message->received.process].rank;
    return rank != NO_RANK && (!request->ranks.count || number_list_holds(&request->ranks, rank)) &&
           selection_has_thread(selection, message->sent.thread) &&
           selection_has_thread(selection, message->received.thread);
}
