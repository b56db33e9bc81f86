#include "runtime/mpi/tracing.h"

#include "runtime/core/process.h"
#include "runtime/mpi/call.h"

static uint32_t biased(int32_t number)
{
    return (uint32_t)number + ENTRY_BIAS;
}

/* Tight polls pass the trace by, so their site's count tells how many there were. */
static SELDOM void put_more_polls(struct mpi_thread *thread, uint64_t calls_since)
{
    struct mpi_tracing *tracing = &thread->tracing;
    uint64_t count =
        saturating_difference(tracing->polled_site->calls, tracing->polled_calls + calls_since);
    tracing->polled_site = NULL;
    if (count && trace_has_room(tracing->writer, 1)) {
        uint64_t step = trace_step(tracing->writer, thread->spans.left_ticks);
        TRACE_PUT(tracing->writer, ENTRY_MORE_POLLS, step, count);
    } else {
        tracing->writer->ring->lost_events += count;
    }
}

void tracing_end_polls(struct mpi_thread *thread)
{
    if (thread->tracing.polled_site)
        put_more_polls(thread, 0);
    thread->last.binding = NULL;
}

/* A call and its messages are all in the trace, or all paused. */
static struct mpi_tracing *tracing_of(const struct mpi_call *call)
{
    struct mpi_tracing *tracing = &call->thread->tracing;
    if (tracing->call_ticks == call->entered_ticks)
        return tracing;
    tracing->call_ticks = call->entered_ticks;
    tracing->other_bytes = 0;
    tracing->is_paused = process_is_paused();
    if (tracing->polled_site)
        put_more_polls(call->thread, tracing->polled_site == call->site && !tracing->is_paused);
    return tracing;
}

static SELDOM void skip_message(struct mpi_tracing *tracing, struct skipped_messages message)
{
    uint64_t at = hash_word(hash_pair(message.peer, message.tag), message.channel + message.type);
    for (;; at++) {
        struct skipped_messages *slot = &tracing->skipped[at % SKIPPED_SLOTS];
        if (slot->count && slot->peer == message.peer && slot->tag == message.tag &&
            slot->channel == message.channel && slot->type == message.type) {
            slot->count++;
            return;
        }
        if (slot->count)
            continue;
        if (tracing->skipped_count < SKIPPED_SLOTS - SKIPPED_SLOTS / 4) {
            *slot = message;
            tracing->skipped_count++;
        } else if (!tracing->uncounted_ticks) {
            tracing->uncounted_ticks = message.first_ticks;
        }
        return;
    }
}

static SELDOM void put_skipped(struct mpi_tracing *tracing)
{
    if (tracing->uncounted_ticks && trace_has_room(tracing->writer, 2)) {
        TRACE_PUT(tracing->writer, ENTRY_UNCOUNTED, tracing->uncounted_ticks);
        tracing->uncounted_ticks = 0;
    }
    for (struct skipped_messages *slot = tracing->skipped;
         slot < tracing->skipped + SKIPPED_SLOTS && trace_has_room(tracing->writer, 2); slot++) {
        if (!slot->count)
            continue;
        TRACE_PUT(tracing->writer, slot->type, slot->peer, slot->tag, slot->channel, slot->count,
                  slot->first_ticks);
        slot->count = 0;
        tracing->skipped_count--;
    }
}

/* It leaves room for its call. */
static void put_message(const struct mpi_call *call, const struct operation *operation,
                        enum entry_type type, int32_t peer, int32_t tag, uint64_t bytes)
{
    struct mpi_tracing *tracing = tracing_of(call);
    if (tracing->skipped_count && !tracing->is_paused)
        put_skipped(tracing);
    if (!tracing->is_paused && !tracing->skipped_count && trace_has_room(tracing->writer, 2)) {
        TRACE_PUT(tracing->writer, type, biased(peer), biased(tag), operation->channel, bytes,
                  call->entered_ticks - operation->posted_ticks);
        return;
    }
    tracing->other_bytes += bytes;
    skip_message(tracing, (struct skipped_messages){1, operation->posted_ticks, biased(peer),
                                                    biased(tag), operation->channel,
                                                    type == ENTRY_SEND ? ENTRY_SKIPPED_SENDS
                                                                       : ENTRY_SKIPPED_RECEIVES});
}

static bool is_probed_message(const struct mpi_call *call)
{
    return call->object && call->object->kind == OBJECT_MESSAGE;
}

/* Partitioned transfers match only each other. */
SELDOM void tracing_describe(const struct mpi_call *call, struct operation *operation)
{
    if (is_probed_message(call))
        operation->channel = call->object->operation.channel;
    else if (call->object && kind_has_members(call->object->kind))
        operation->channel =
            members_channel(&call->object->members) + call_has(call, ARG_PARTITIONS);
}

static bool is_message(const struct operation *operation)
{
    return !(operation->flags & (OPERATION_UNTRACEABLE | OPERATION_COLLECTIVE | OPERATION_PAYLOAD));
}

SELDOM __attribute__((flatten)) void tracing_begin_operation(const struct mpi_call *call,
                                                             struct operation *operation)
{
    if (is_probed_message(call))
        operation->posted_ticks = call->object->made_ticks; /* the probe has matched it */
    if (!is_message(operation))
        tracing_of(call)->other_bytes += operation->sent_bytes;
    else if (operation->flags & OPERATION_SENDS && operation->destination != PEER_NONE)
        put_message(call, operation, ENTRY_SEND, operation->destination,
                    call_has(call, ARG_SEND_TAG) ? call_int(call, ARG_SEND_TAG) : operation->tag,
                    operation->sent_bytes);
}

SELDOM __attribute__((flatten)) void tracing_receive(const struct mpi_call *call,
                                                     const struct operation *operation,
                                                     int32_t source, uint64_t bytes,
                                                     const void *status)
{
    if (is_message(operation))
        put_message(call, operation, ENTRY_RECEIVE, source,
                    operation->tag < 0 && status ? mpi_library.read_status(status).tag
                                                 : operation->tag,
                    bytes);
    else if (!(operation->flags & OPERATION_ONE_BUFFER))
        tracing_of(call)->other_bytes += bytes;
}

SELDOM __attribute__((flatten)) void tracing_leave(const struct mpi_call *call)
{
    struct mpi_thread *thread = call->thread;
    if (call->found_nothing && thread->tracing.polled_site == call->site &&
        spans_gap_is_brief(&thread->spans, call->entered_ticks))
        return;
    struct mpi_tracing *tracing = tracing_of(call);
    struct trace_writer *writer = tracing->writer;
    if (tracing->is_paused || !trace_has_room(writer, 1)) {
        writer->ring->lost_events += !tracing->is_paused;
        thread->last.binding = NULL; /* so that no tight poll goes unseen */
        return;
    }
    uint64_t before = trace_step(writer, call->entered_ticks);
    uint64_t length = trace_step(writer, call->left_ticks);
    TRACE_PUT(writer, call->found_nothing ? ENTRY_POLL : ENTRY_CALL, before, length,
              thread->last.site_index, biased(thread->item->mpi.peer),
              biased(thread->item->mpi.tag), tracing->other_bytes);
    tracing->polled_site = call->found_nothing ? call->site : NULL;
    tracing->polled_calls = call->site->calls;
}
