#include "merge/worker.h"

#include "base/alloc.h"
#include "merge/process_rows.h"

void batch_report_pass(struct batch_report *report, struct parcel *parcel)
{
    PARCEL_ARRAY(parcel, &report->is_readable);
    PARCEL_VALUE(parcel, report->met_damage);
}

static void read_batch(struct worker *worker, const struct order_head *head, struct parcel *answer)
{
    struct batch_report report = {0};
    worker->endings.without_source = head->without_source;
    worker->processes = alloc_zeroed(worker->batch.members.count, sizeof *worker->processes);
    for (size_t i = 0; i < worker->batch.members.count; i++) {
        struct held_process *held = &worker->processes[i];
        struct reading reading = {&worker->contexts, &worker->endings, &held->events,
                                  head->span_limit};
        held->is_readable = read_process(&held->read, &worker->batch.members.items[i], &reading);
        ARRAY_PUSH(&report.is_readable, held->is_readable);
    }
    ARRAY_EACH (file, &worker->batch.files)
        report.met_damage |= file->damage != NULL;
    batch_report_pass(&report, answer);
    context_join_pass(&worker->contexts, answer);
    free(report.is_readable.items);
}

static void write_batch(struct worker *worker, const struct renumbering *numbers, size_t first_id,
                        struct parcel *results)
{
    static struct parcel rows;
    rows.bytes.count = 0;
    struct database spool = {.spool = &rows};
    struct trace_rows trace = {.database = &spool, .id = first_id};
    for (size_t i = 0; i < worker->batch.members.count; i++) {
        struct held_process *held = &worker->processes[i];
        if (!held->is_readable)
            continue;
        read_process_renumber(&held->read, numbers);
        ARRAY_EACH (event, &held->events.events) {
            event->context = numbers->contexts.items[event->context];
            trace_rows_add(&trace, event);
        }
        process_rows_write(&held->read, &trace);
        digest_pass(&held->read.digest, results);
    }
    parcel_put(results, rows.bytes.items, rows.bytes.count);
    free(trace.events.items);
}

static void drop_batch(struct worker *worker)
{
    for (size_t i = 0; i < worker->batch.members.count; i++) {
        read_process_free(&worker->processes[i].read);
        free(worker->processes[i].events.events.items);
    }
    free(worker->processes);
    worker->processes = NULL;
    batch_free(&worker->batch);
    contexts_free(&worker->contexts);
    worker->contexts = (struct contexts){0};
}

bool worker_answer(struct worker *worker, struct parcel *order, struct parcel *answer)
{
    struct order_head head;
    struct renumbering numbers = {0};
    PARCEL_VALUE(order, head);
    renumbering_pass(&numbers, order);
    static struct parcel results; /* kept, since growing it again means copying it */
    results.bytes.count = 0;
    bool fits = !worker->batch.members.count || renumbering_fits(&numbers, &worker->contexts);
    if (fits)
        write_batch(worker, &numbers, head.first_id, &results);
    renumbering_free(&numbers);
    drop_batch(worker);
    worker->batch = batch_unpack(order, worker->has_descriptors);
    read_batch(worker, &head, answer);
    parcel_put(answer, results.bytes.items, results.bytes.count);
    return fits;
}

void worker_free(struct worker *worker)
{
    drop_batch(worker);
    ending_reader_free(&worker->endings);
}

void worker_serve(struct channel *channel)
{
    struct worker worker = {.has_descriptors = !channel->crew};
    for (bool goes_on = true; goes_on;) {
        struct parcel order = {0}, answer = {0};
        goes_on = channel_receive(channel, &order, CHANNEL_PATIENT) &&
                  worker_answer(&worker, &order, &answer) && channel_send(channel, &answer);
        parcel_free(&order);
        parcel_free(&answer);
    }
    worker_free(&worker);
}
