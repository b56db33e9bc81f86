/* The events and messages of the timeline and the charts, as web/events.js reads them. Tables are
 * texts of numbers, since a JSON value for each would take ten times the memory. */
#include <inttypes.h>
#include <stdio.h>

#include "base/alloc.h"
#include "html/event_folding.h"
#include "html/writers.h"

/* Together these keep the page under 25 MB. */
enum {
    MOST_EVENTS = 600000,
    MOST_MESSAGES = 150000,
    MOST_LANES = 40000,
    MOST_HEAT_CELLS = 4000000,
    MOST_HEAT_COLUMNS = 2000,
    HEAT_LEVELS = 25,
};

struct timeline {
    struct profile *profile;
    struct trace_summary summary;
    json_t *lanes, *messages;
    size_t heat_columns, lanes_per_process;
    uint64_t heat_column_ns, slot_ns;
    uint64_t events, kept_events, seen_messages, kept_messages, omitted_threads;
};

struct numbers {
    FILE *stream;
    char *text;
    size_t bytes;
};

static void numbers_open(struct numbers *numbers)
{
    numbers->stream = alloc_checked(open_memstream(&numbers->text, &numbers->bytes));
}

/* Each row ends with a comma, of which the last is dropped. */
static json_t *numbers_close(struct numbers *numbers)
{
    fclose(numbers->stream);
    json_t *text = json_stringn(numbers->text, numbers->bytes ? numbers->bytes - 1 : 0);
    free(numbers->text);
    return text;
}

static void spread(const struct timeline *timeline, const struct trace_event *event, uint64_t *ns)
{
    uint64_t width = timeline->heat_column_ns;
    for (uint64_t column = event->start_ns / width;
         column < timeline->heat_columns && column * width < event->end_ns; column++) {
        uint64_t from = column * width, to = from + width;
        ns[column] += (event->end_ns < to ? event->end_ns : to) -
                      (event->start_ns > from ? event->start_ns : from);
    }
}

/* A letter for each column: from `a` for no time in calls to `z` for all, or a space where the
 * process did not run or was no longer traced. */
static json_t *heat_of(const struct timeline *timeline, const struct profile_trace *trace,
                       const struct trace_event *first, const struct trace_event *end)
{
    uint64_t *ns = alloc_zeroed(timeline->heat_columns, sizeof *ns);
    char *letters = alloc_zeroed(timeline->heat_columns + 1, 1);
    uint64_t known_ns = timeline->summary.is_cut ? timeline->summary.cut_ns : trace->end_ns;
    for (const struct trace_event *event = first; event < end; event++) {
        if (event_is_call(timeline->profile, event))
            spread(timeline, event, ns);
        if (event->end_ns > known_ns)
            known_ns = event->end_ns;
    }
    uint64_t width = timeline->heat_column_ns;
    for (size_t i = 0; i < timeline->heat_columns; i++) {
        double share = ns[i] < width ? (double)ns[i] / (double)width : 1;
        bool is_known = (i + 1) * width > trace->start_ns && i * width < known_ns;
        letters[i] = (char)(is_known ? 'a' + (int)(share * 2 * HEAT_LEVELS + 1) / 2 : ' ');
    }
    json_t *text = json_string(letters);
    free(letters);
    free(ns);
    return text;
}

static json_t *events_text(const struct trace_event *first, const struct trace_event *end)
{
    struct numbers numbers;
    numbers_open(&numbers);
    uint64_t previous_ns = 0;
    for (const struct trace_event *event = first; event < end; event++) {
        fprintf(numbers.stream, "%" PRIu64 ",%" PRIu64 ",%u,%u,%u,%u,%u,%" PRIu64 ",%d,%d,",
                event->start_ns - previous_ns, event->end_ns - event->start_ns, event->context,
                event->kind, event->flags, event->depth, event->calls, event->bytes, event->peer,
                event->tag);
        previous_ns = event->start_ns;
    }
    return numbers_close(&numbers);
}

static const struct trace_event *thread_end(const struct profile_trace *trace,
                                            const struct trace_event *first)
{
    const struct trace_event *end = first;
    while (end < trace->events.items + trace->events.count && end->thread == first->thread)
        end++;
    return end;
}

/* Drops the events of threads that get no lane. */
static void add_lanes(struct timeline *timeline, struct profile_trace *trace, size_t process)
{
    const struct profile_process *owner = &timeline->profile->processes.items[process];
    size_t kept = 0;
    for (size_t at = 0, lanes = 0; at < trace->events.count; lanes++) {
        const struct trace_event *first = &trace->events.items[at], *end = thread_end(trace, first);
        at += (size_t)(end - first);
        if (lanes >= timeline->lanes_per_process) {
            timeline->omitted_threads++;
            continue;
        }
        kept = at;
        json_t *lane = table_add_row(timeline->lanes);
        row_set_count(lane, "process", process);
        json_object_set_new(lane, "rank", json_integer(owner->rank));
        if (owner->rank == NO_RANK) {
            row_set_text(lane, "program", owner->program);
            row_set_count(lane, "pid", (uint64_t)owner->pid);
        }
        row_set_count(lane, "thread", first->thread);
        row_set_count(lane, "start_ns", trace->start_ns);
        row_set_count(lane, "end_ns", trace->end_ns);
        json_object_set_new(lane, "heat", heat_of(timeline, trace, first, end));
    }
    trace->events.count = kept;
}

static void add_messages(struct timeline *timeline, const struct profile_trace *trace)
{
    size_t count = trace->messages.count;
    uint64_t all = timeline->summary.messages;
    timeline->seen_messages += count;
    size_t wanted = all > MOST_MESSAGES
                        ? timeline->seen_messages * MOST_MESSAGES / all - timeline->kept_messages
                        : count;
    if (!wanted)
        return;
    struct numbers numbers;
    numbers_open(&numbers);
    uint64_t previous_ns = 0;
    for (size_t i = 0; i < wanted; i++) {
        /* One from each stretch, at a place that varies: a fixed stride may meet only one peer. */
        size_t from = i * count / wanted, to = (i + 1) * count / wanted;
        const struct trace_message *message =
            &trace->messages.items[from + (i * 0x9e3779b97f4a7c15 >> 32) % (to - from)];
        const struct trace_end *sent = &message->sent, *received = &message->received;
        fprintf(numbers.stream, "%" PRId64 ",%" PRIu64 ",%" PRIu64 ",%d,%u,%u,%u,%u,%u,%u,",
                (int64_t)(sent->ns - previous_ns), received->ns - sent->ns, message->bytes,
                message->tag, sent->process, sent->thread, sent->context, received->process,
                received->thread, received->context);
        previous_ns = sent->ns;
    }
    timeline->kept_messages += wanted;
    json_array_append_new(timeline->messages, numbers_close(&numbers));
}

static size_t fair_share_of_events(const struct timeline *timeline, size_t process, size_t events)
{
    size_t left = timeline->kept_events < MOST_EVENTS ? MOST_EVENTS - timeline->kept_events : 0;
    if (timeline->summary.events && timeline->summary.events <= MOST_EVENTS && events <= left)
        return events;
    return left / (timeline->profile->processes.count - process);
}

static void add_process(struct timeline *timeline, size_t process)
{
    struct profile *profile = timeline->profile;
    struct profile_trace trace =
        profile_trace(profile, &timeline->summary, &profile->processes.items[process]);
    size_t lane = json_array_size(timeline->lanes);
    timeline->events += trace.events.count;
    add_lanes(timeline, &trace, process);

    uint64_t slot_ns =
        events_fold(profile, &trace, fair_share_of_events(timeline, process, trace.events.count));
    if (slot_ns > timeline->slot_ns)
        timeline->slot_ns = slot_ns;
    timeline->kept_events += trace.events.count;
    for (size_t at = 0; at < trace.events.count; lane++) {
        const struct trace_event *first = &trace.events.items[at], *end = thread_end(&trace, first);
        json_object_set_new(json_array_get(timeline->lanes, lane), "events",
                            events_text(first, end));
        at += (size_t)(end - first);
    }
    add_messages(timeline, &trace);
    profile_trace_free(&trace);
}

static void plan(struct timeline *timeline)
{
    size_t processes = timeline->profile->processes.count, threads = 1;
    ARRAY_EACH (process, &timeline->profile->processes)
        threads += process->threads.count;
    timeline->lanes_per_process =
        threads > MOST_LANES ? MOST_LANES / (processes + 1) + 1 : SIZE_MAX;
    size_t columns = MOST_HEAT_CELLS / (threads < MOST_LANES ? threads : MOST_LANES);
    timeline->heat_columns = columns < MOST_HEAT_COLUMNS ? columns : MOST_HEAT_COLUMNS;
    timeline->heat_column_ns = timeline->summary.end_ns / timeline->heat_columns + 1;
}

static void set_summary(json_t *data, const struct timeline *timeline)
{
    const struct trace_summary *summary = &timeline->summary;
    json_object_set_new(data, "traced", json_boolean(summary->is_traced));
    json_object_set_new(data, "damaged", json_boolean(summary->is_damaged));
    row_set_count_if(data, "cut_ns", summary->is_cut, summary->cut_ns);
    row_set_count(data, "end_ns", summary->end_ns);
    row_set_count(data, "lost_events", summary->lost_events);
    row_set_count(data, "unmatched_messages", summary->unmatched_messages);
    row_set_count(data, "all_messages", summary->messages);
    row_set_count(data, "kept_messages", timeline->kept_messages);
    row_set_count(data, "all_events", timeline->events);
    row_set_count(data, "kept_events", timeline->kept_events);
    row_set_count(data, "omitted_threads", timeline->omitted_threads);
    row_set_count(data, "slot_ns", timeline->slot_ns);
    row_set_count(data, "heat_column_ns", timeline->heat_column_ns);
}

json_t *html_timeline(const struct html_request *request)
{
    struct profile *profile = request->report->selection.profile;
    struct timeline timeline = {.profile = profile,
                                .summary = profile_trace_summary(profile),
                                .lanes = json_array(),
                                .messages = json_array()};
    plan(&timeline);
    for (size_t process = 0; process < profile->processes.count; process++)
        add_process(&timeline, process);

    json_t *data = json_pack("{soso}", "lanes", timeline.lanes, "messages", timeline.messages);
    set_summary(data, &timeline);
    return data;
}
