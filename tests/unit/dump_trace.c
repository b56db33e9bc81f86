/* Usage: dump_trace PROFILE. Prints the trace as its reader gives it, for the scenario tests. */
#include <inttypes.h>
#include <stdio.h>

#include "profile/trace.h"

static const char *name_of(const struct profile *profile, uint32_t context)
{
    return profile_function_of(profile, profile->contexts.items[context].call)->name;
}

static void dump_process(struct profile *profile, const struct trace_summary *summary,
                         const struct profile_process *process)
{
    struct profile_trace trace = profile_trace(profile, summary, process);
    ARRAY_EACH (event, &trace.events)
        printf("event\t%s\t%d\t%d\t%d\t%" PRIu64 "\t%" PRIu64 "\t%u\t%u\t%" PRIu64 "\t%d\n",
               name_of(profile, event->context), process->rank, event->thread, event->kind,
               event->start_ns, event->end_ns, event->depth, event->calls, event->bytes,
               event->flags);
    ARRAY_EACH (message, &trace.messages)
        printf("message\t%s\t%s\t%d\t%d\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t%d\n",
               name_of(profile, message->sent.context), name_of(profile, message->received.context),
               message->sent.rank, message->received.rank, message->sent.ns, message->received.ns,
               message->bytes, message->tag);
    profile_trace_free(&trace);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    struct profile profile;
    bool opened = profile_open(&profile, argv[1]) == PROFILE_OPENED;
    if (opened) {
        struct trace_summary summary = profile_trace_summary(&profile);
        ARRAY_EACH (process, &profile.processes)
            dump_process(&profile, &summary, process);
    }
    bool whole = opened && !profile.costs_damaged;
    profile_close(&profile);
    return !whole;
}
