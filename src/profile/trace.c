#include "profile/trace.h"

#include "profile/packed.h"

#define UNPACK(array, query)                                                                       \
    ((array)->items =                                                                              \
         profile_unpack(profile, query, process, ARRAY_ITEM_BYTES(array), &(array)->count),        \
     (array)->capacity = (array)->count)

static uint64_t aligned_start_ns(const struct profile_process *process)
{
    return process->started_epoch_ns - (uint64_t)process->mpi.clock_offset_ns;
}

struct trace_summary profile_trace_summary(const struct profile *profile)
{
    struct trace_summary summary = {.started_epoch_ns = profile->processes.count ? UINT64_MAX : 0};
    uint64_t end_ns = 0;
    ARRAY_EACH (process, &profile->processes) {
        uint64_t start_ns = aligned_start_ns(process);
        if (start_ns < summary.started_epoch_ns)
            summary.started_epoch_ns = start_ns;
        if (start_ns + process->wall_ns + process->paused_ns > end_ns)
            end_ns = start_ns + process->wall_ns + process->paused_ns;
    }
    summary.end_ns = saturating_difference(end_ns, summary.started_epoch_ns);
    return summary;
}

static int by_thread_and_time(const void *first, const void *second)
{
    const struct trace_event *a = first, *b = second;
    return a->thread != b->thread       ? COMPARE(a->thread, b->thread)
           : a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns)
                                        : COMPARE(b->end_ns, a->end_ns);
}

static void add_samples(struct profile *profile, const struct profile_process *process,
                        struct profile_trace *trace)
{
    ARRAY(struct timed_sample) samples = {0};
    UNPACK(&samples, "SELECT timeline FROM process_data WHERE process = ?");
    uint64_t last_ns = 0;
    ARRAY_EACH (sample, &samples) {
        if (sample == samples.items || sample[-1].thread != sample->thread)
            last_ns = 0;
        uint64_t start_ns = saturating_difference(sample->since_start_ns, sample->weight_ns);
        start_ns = start_ns > last_ns ? start_ns : last_ns;
        if (start_ns >= sample->since_start_ns ||
            !profile_is_place(profile, process, sample->context, sample->thread))
            continue;
        last_ns = sample->since_start_ns;
        ARRAY_PUSH(&trace->events, (struct trace_event){.start_ns = trace->start_ns + start_ns,
                                                        .end_ns = trace->start_ns + last_ns,
                                                        .context = sample->context,
                                                        .peer = PEER_NONE,
                                                        .tag = TAG_NONE,
                                                        .thread = (uint16_t)sample->thread,
                                                        .kind = TRACE_SAMPLE});
    }
    free(samples.items);
}

struct profile_trace profile_trace(struct profile *profile, const struct trace_summary *summary,
                                   const struct profile_process *process)
{
    struct profile_trace trace = {.start_ns =
                                      aligned_start_ns(process) - summary->started_epoch_ns};
    trace.end_ns = trace.start_ns + process->wall_ns + process->paused_ns;
    add_samples(profile, process, &trace);
    ARRAY_SORT(&trace.events, by_thread_and_time);
    return trace;
}

void profile_trace_free(struct profile_trace *trace)
{
    free(trace->events.items);
    free(trace->messages.items);
}
