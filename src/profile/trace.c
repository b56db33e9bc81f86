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

static void add_totals(const struct profile *profile, struct trace_summary *summary)
{
    sqlite3_stmt *row = NULL;
    sqlite3_prepare_v2(profile->database,
                       "SELECT flags, events, lost_events, messages, unmatched, cut_epoch_ns,"
                       " shift_ns FROM traces WHERE flags",
                       -1, &row, NULL);
    uint64_t unshifted_end_ns = summary->end_ns;
    while (row && sqlite3_step(row) == SQLITE_ROW) {
        int flags = sqlite3_column_int(row, 0);
        uint64_t cut_ns = saturating_difference((uint64_t)sqlite3_column_int64(row, 5),
                                                summary->started_epoch_ns);
        uint64_t end_ns = unshifted_end_ns + (uint64_t)sqlite3_column_int64(row, 6);
        if (flags & TRACE_FLAG_CUT && (!summary->is_cut || cut_ns < summary->cut_ns))
            summary->cut_ns = cut_ns;
        summary->end_ns = end_ns > summary->end_ns ? end_ns : summary->end_ns;
        summary->is_traced = true;
        summary->is_cut |= !!(flags & TRACE_FLAG_CUT);
        summary->is_damaged |= !!(flags & TRACE_FLAG_DAMAGED);
        summary->lacks_threads |= !!(flags & TRACE_FLAG_THREADS_MISSED);
        summary->events += (uint64_t)sqlite3_column_int64(row, 1);
        summary->lost_events += (uint64_t)sqlite3_column_int64(row, 2);
        summary->messages += (uint64_t)sqlite3_column_int64(row, 3);
        summary->unmatched_messages += (uint64_t)sqlite3_column_int64(row, 4);
    }
    sqlite3_finalize(row);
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
    add_totals(profile, &summary);
    return summary;
}

/* A region's context precedes those within it, which decides between equal times. */
static int by_thread_and_time(const void *first, const void *second)
{
    const struct trace_event *a = first, *b = second;
    return a->thread != b->thread       ? COMPARE(a->thread, b->thread)
           : a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns)
           : a->end_ns != b->end_ns     ? COMPARE(b->end_ns, a->end_ns)
                                        : COMPARE(a->context, b->context);
}

struct aligned_clock {
    ARRAY(struct clock_step) steps;
    uint64_t offset_ns, origin_ns;
};

static uint64_t aligned_ns(const struct aligned_clock *clock, uint64_t own_epoch_ns)
{
    uint64_t ns = own_epoch_ns - clock->offset_ns;
    size_t taken = 0;
    for (size_t high = clock->steps.count; taken < high;) {
        size_t middle = taken + (high - taken) / 2;
        if (clock->steps.items[middle].from_ns <= ns)
            taken = middle + 1;
        else
            high = middle;
    }
    return saturating_difference(ns + (taken ? clock->steps.items[taken - 1].shift_ns : 0),
                                 clock->origin_ns);
}

static void add_events(struct profile *profile, const struct profile_process *process,
                       const struct aligned_clock *clock, struct profile_trace *trace)
{
    ARRAY(uint16_t) threads = {0};
    UNPACK(&threads, "SELECT threads FROM traces WHERE process = ?");
    UNPACK(&trace->events, "SELECT events FROM trace_events WHERE process = ? ORDER BY rowid");
    size_t kept = 0;
    uint64_t start_ns = 0;
    ARRAY_EACH (event, &trace->events) {
        start_ns = (event->depth ? start_ns : 0) + event->start_ns;
        uint64_t end_ns = aligned_ns(clock, start_ns + event->end_ns);
        event->start_ns = aligned_ns(clock, start_ns);
        event->end_ns = end_ns > event->start_ns ? end_ns : event->start_ns;
        event->thread = event->thread < threads.count ? threads.items[event->thread] : NO_THREAD;
        if (event->kind < TRACE_KIND_COUNT &&
            profile_is_place(profile, process, event->context, event->thread))
            trace->events.items[kept++] = *event;
        else
            profile->costs_damaged = true;
    }
    trace->events.count = kept;
    ARRAY_SORT(&trace->events, by_thread_and_time);
    free(threads.items);
}

static bool take_end(const struct profile *profile, struct trace_end *end, uint64_t origin_ns)
{
    end->ns = saturating_difference(end->ns, origin_ns);
    return end->process < profile->processes.count &&
           profile_is_place(profile, &profile->processes.items[end->process], end->context,
                            end->thread);
}

static void add_messages(struct profile *profile, const struct profile_process *process,
                         uint64_t origin_ns, struct profile_trace *trace)
{
    UNPACK(&trace->messages,
           "SELECT messages FROM trace_messages WHERE process = ? ORDER BY rowid");
    ARRAY_EACH (message, &trace->messages)
        if (!take_end(profile, &message->sent, origin_ns) ||
            !take_end(profile, &message->received, origin_ns) ||
            message->received.ns < message->sent.ns)
            trace->messages.count = 0, profile->costs_damaged = true;
}

/* Adds the parts of it that no wait covers. The first `wait_count` events are the waits. */
static void add_sample(struct profile_trace *trace, struct trace_event sample, size_t wait_count)
{
    size_t next = 0;
    for (size_t high = wait_count; next < high;) {
        size_t middle = next + (high - next) / 2;
        const struct trace_event *wait = &trace->events.items[middle];
        if (wait->thread != sample.thread ? wait->thread < sample.thread
                                          : wait->end_ns <= sample.start_ns)
            next = middle + 1;
        else
            high = middle;
    }
    while (sample.start_ns < sample.end_ns) {
        struct trace_event part = sample;
        const struct trace_event *wait = next < wait_count ? &trace->events.items[next++] : NULL;
        bool meets = wait && wait->thread == sample.thread && wait->start_ns < sample.end_ns;
        part.end_ns = meets ? wait->start_ns : sample.end_ns;
        sample.start_ns = meets ? wait->end_ns : sample.end_ns;
        if (part.start_ns < part.end_ns)
            ARRAY_PUSH(&trace->events, part);
    }
}

static void add_samples(struct profile *profile, const struct profile_process *process,
                        struct profile_trace *trace)
{
    ARRAY(struct timed_sample) samples = {0};
    UNPACK(&samples, "SELECT timeline FROM process_data WHERE process = ?");
    size_t wait_count = trace->events.count;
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
        add_sample(trace,
                   (struct trace_event){.start_ns = trace->start_ns + start_ns,
                                        .end_ns = trace->start_ns + last_ns,
                                        .context = sample->context,
                                        .peer = PEER_NONE,
                                        .tag = TAG_NONE,
                                        .thread = (uint16_t)sample->thread,
                                        .kind = TRACE_SAMPLE},
                   wait_count);
    }
    ARRAY_SORT(&trace->events, by_thread_and_time);
    free(samples.items);
}

/* An event that would outlast the one around it ends with that. */
static void nest(struct profile_trace *trace)
{
    ARRAY(struct trace_event) around = {0};
    ARRAY_EACH (event, &trace->events) {
        while (around.count && (around.items[around.count - 1].thread != event->thread ||
                                around.items[around.count - 1].end_ns <= event->start_ns))
            around.count--;
        if (around.count && event->end_ns > around.items[around.count - 1].end_ns)
            event->end_ns = around.items[around.count - 1].end_ns;
        event->depth = (uint32_t)around.count;
        ARRAY_PUSH(&around, *event);
    }
    free(around.items);
}

struct profile_trace profile_trace(struct profile *profile, const struct trace_summary *summary,
                                   const struct profile_process *process)
{
    struct profile_trace trace = {0};
    struct aligned_clock clock = {.offset_ns = (uint64_t)process->mpi.clock_offset_ns,
                                  .origin_ns = summary->started_epoch_ns};
    if (profile_has_table(profile, "traces")) {
        UNPACK(&clock.steps, "SELECT clock_steps FROM traces WHERE process = ?");
        add_events(profile, process, &clock, &trace);
        add_messages(profile, process, clock.origin_ns, &trace);
    }
    trace.start_ns = aligned_ns(&clock, process->started_epoch_ns);
    trace.end_ns =
        aligned_ns(&clock, process->started_epoch_ns + process->wall_ns + process->paused_ns);
    bool has_only_waits = true;
    ARRAY_EACH (event, &trace.events)
        has_only_waits &= event->kind == TRACE_WAIT;
    if (has_only_waits)
        add_samples(profile, process, &trace);
    nest(&trace);
    free(clock.steps.items);
    return trace;
}

void profile_trace_free(struct profile_trace *trace)
{
    free(trace->events.items);
    free(trace->messages.items);
}
