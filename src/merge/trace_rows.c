#include "merge/trace_rows.h"

#include "base/alloc.h"

enum { ITEMS_IN_A_ROW = 65536 };

static void write_events(struct trace_rows *rows)
{
    trace_events_to_steps(rows->events.items, rows->events.count);
    if (rows->events.count)
        DATABASE_INSERT(rows->database, "trace_events", NUMBER(rows->id), PACKED(&rows->events));
    rows->events.count = 0;
}

void trace_rows_add(struct trace_rows *rows, const struct trace_event *event)
{
    if (!event->context)
        return;
    ARRAY_PUSH(&rows->events, *event);
    rows->current.events++;
    if (rows->events.count == ITEMS_IN_A_ROW && rows->database)
        write_events(rows);
}

struct traced_process trace_rows_end_process(struct trace_rows *rows, const thread_numbers *threads)
{
    write_events(rows);
    struct traced_process process = rows->current;
    ARRAY_EACH (thread, threads)
        ARRAY_PUSH(&process.threads, thread->number);
    for (size_t i = rows->first_end; i < rows->ends.count; i++)
        rows->ends.items[i].thread = threads->items[rows->ends.items[i].thread].number;
    rows->first_end = rows->ends.count;
    rows->current = (struct traced_process){0};
    rows->id++;
    return process;
}

void trace_rows_skip_process(struct trace_rows *rows)
{
    rows->ends.count = rows->first_end;
    rows->events.count = 0;
    rows->current = (struct traced_process){0};
}

static void subtract_clock_offsets(struct trace_rows *rows, const struct mpi_job *job)
{
    uint64_t *offsets_ns = alloc_zeroed(rows->processes.count, sizeof *offsets_ns);
    ARRAY_EACH (process, &job->processes) {
        offsets_ns[process->id] = (uint64_t)process->clock_offset_ns;
        rows->processes.items[process->id].stopped_ns -= offsets_ns[process->id];
    }
    ARRAY_EACH (end, &rows->ends)
        end->ns -= offsets_ns[end->process];
    free(offsets_ns);
}

static struct trace_end stored_end(const struct message_end *end)
{
    return (struct trace_end){end->ns, end->process, end->context, end->thread,
                              end->receives ? end->receiver : end->sender};
}

struct message_counts {
    uint64_t sent, unmatched;
};

/* Takes the process's ends from `next` on. */
static struct message_counts write_messages(struct trace_rows *rows, size_t id, size_t *next)
{
    struct message_counts counts = {0};
    ARRAY(struct trace_message) messages = {0};
    while (*next < rows->ends.count && rows->ends.items[*next].process == id) {
        const struct message_end *end = &rows->ends.items[(*next)++];
        counts.unmatched += end->partner == NO_PARTNER;
        if (end->partner != NO_PARTNER && !end->receives)
            ARRAY_PUSH(&messages, (struct trace_message){
                                      stored_end(end), stored_end(&rows->ends.items[end->partner]),
                                      end->bytes, end->tag, 0});
        bool is_last = *next == rows->ends.count || end[1].process != id;
        if (messages.count == ITEMS_IN_A_ROW || (is_last && messages.count)) {
            DATABASE_INSERT(rows->database, "trace_messages", NUMBER(id), PACKED(&messages));
            counts.sent += messages.count;
            messages.count = 0;
        }
    }
    free(messages.items);
    return counts;
}

void trace_rows_finish(struct trace_rows *rows, const struct mpi_job *job)
{
    clock_steps *steps = alloc_zeroed(rows->processes.count, sizeof *steps);
    subtract_clock_offsets(rows, job);
    messages_match(&rows->ends);
    messages_align(&rows->ends, steps, rows->processes.count);
    for (size_t id = 0, next = 0; id < rows->processes.count; id++) {
        struct traced_process *process = &rows->processes.items[id];
        struct message_counts counts = write_messages(rows, id, &next);
        uint64_t shift_ns = steps[id].count ? steps[id].items[steps[id].count - 1].shift_ns : 0;
        if (process->flags || process->events)
            DATABASE_INSERT(rows->database, "traces", NUMBER(id), NUMBER(process->flags),
                            NUMBER(process->events), NUMBER(process->lost_events),
                            NUMBER(counts.sent), NUMBER(counts.unmatched),
                            NUMBER_IF(process->flags & TRACE_FLAG_CUT, process->stopped_ns),
                            NUMBER(shift_ns), PACKED(&steps[id]), PACKED(&process->threads));
        free(steps[id].items);
        free(process->threads.items);
    }
    free(steps);
    free(rows->processes.items);
    free(rows->events.items);
    free(rows->ends.items);
    trace_index_free(&rows->index);
}
