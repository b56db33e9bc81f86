#include "merge/traced_events.h"

#include "arch/clock.h"
#include "base/alloc.h"
#include "merge/trace_rows.h"

#define LONG_WAIT_NS NS_PER_MS

struct thread_decoder {
    const struct translation *translation;
    const struct mpi_caller *caller; /* or NULL */
    uint64_t ticks;
    ARRAY(struct trace_event) open_regions;
    ARRAY(uint32_t) sited_regions;      /* by node, its context beneath its call site; or 0 */
    ARRAY(struct trace_entry) messages; /* of the next call */
    struct trace_event poll; /* which more may join; it has no context if there is none */
};

struct decoder {
    struct trace_rows *rows;
    const struct image *image;
    struct module_map modules;
    struct thread_decoder *threads; /* by slot */
    int32_t rank;
    uint64_t uncounted_ns; /* messages that were posted later have no known place in the order */
};

static uint64_t ns_of(const struct decoder *decoder, uint64_t ticks)
{
    uint64_t seen_ticks = decoder->image->info.seen.ticks;
    return image_epoch_ns(decoder->image, ticks < seen_ticks ? ticks : seen_ticks);
}

static uint64_t take_step(const struct decoder *decoder, struct thread_decoder *thread,
                          uint64_t step)
{
    return ns_of(decoder, thread->ticks += step);
}

static int32_t unbiased(uint64_t number)
{
    return (int32_t)((uint32_t)number - ENTRY_BIAS);
}

static struct trace_event event_at(const struct translation *translation, enum trace_kind kind,
                                   uint32_t context, uint64_t start_ns)
{
    return (struct trace_event){.start_ns = start_ns,
                                .end_ns = start_ns,
                                .context = context,
                                .calls = 1,
                                .peer = PEER_NONE,
                                .tag = TAG_NONE,
                                .thread = translation->slot_number,
                                .kind = (uint8_t)kind};
}

static uint32_t site_context(const struct thread_decoder *thread, uint64_t site)
{
    return thread->caller && site < thread->caller->sites.count
               ? thread->caller->sites.items[site].context
               : ROOT_CONTEXT;
}

static void add_end(struct decoder *decoder, const struct trace_entry *entry,
                    struct message_end end)
{
    int32_t peer = unbiased(entry->numbers[0]);
    end.receives = entry->type == ENTRY_RECEIVE || entry->type == ENTRY_SKIPPED_RECEIVES;
    end.sender = end.receives ? peer : decoder->rank;
    end.receiver = end.receives ? decoder->rank : peer;
    end.tag = unbiased(entry->numbers[1]);
    end.channel = (uint32_t)entry->numbers[2];
    end.process = (uint32_t)decoder->rows->id;
    end.thread = (uint16_t)entry->slot;
    end.partner = (uint32_t)decoder->rows->ends.count;
    ARRAY_PUSH(&decoder->rows->ends, end);
}

static void end_poll(struct decoder *decoder, struct thread_decoder *thread)
{
    trace_rows_add(decoder->rows, &thread->poll);
    thread->poll.context = ROOT_CONTEXT;
}

static void add_call(struct decoder *decoder, struct thread_decoder *thread,
                     const struct trace_entry *entry)
{
    const uint64_t *numbers = entry->numbers;
    end_poll(decoder, thread);
    struct trace_event call =
        event_at(thread->translation, TRACE_MPI, site_context(thread, numbers[2]),
                 take_step(decoder, thread, numbers[0]));
    uint64_t entered_ticks = thread->ticks;
    call.end_ns = take_step(decoder, thread, numbers[1]);
    const uint64_t *address =
        thread->messages.count ? thread->messages.items->numbers : numbers + 3;
    call.peer = unbiased(address[0]);
    call.tag = unbiased(address[1]);
    call.bytes = numbers[5];
    ARRAY_EACH (message, &thread->messages) {
        call.bytes += message->numbers[3];
        add_end(
            decoder, message,
            (struct message_end){.ns = message->type == ENTRY_SEND ? call.start_ns : call.end_ns,
                                 .posted_ns = ns_of(decoder, entered_ticks - message->numbers[4]),
                                 .bytes = call.context ? message->numbers[3] : 1,
                                 .context = call.context});
    }
    thread->messages.count = 0;
    if (entry->type == ENTRY_POLL)
        thread->poll = call;
    else
        trace_rows_add(decoder->rows, &call);
}

static void site_region(const struct decoder *decoder, struct thread_decoder *thread, uint64_t node,
                        uint64_t frame)
{
    const struct translation *translation = thread->translation;
    if (node >= translation->region_count || translation->region_map[node] == ROOT_CONTEXT ||
        frame_module(frame) >= FRAME_MODULE_LIMIT)
        return;
    struct contexts *contexts = translation->contexts;
    struct number_pair region = contexts->tree.keys.items[translation->region_map[node] - 1];
    uint32_t site =
        translation_context(translation, &decoder->modules, (uint32_t)region.first, frame);
    ARRAY_EXTEND(&thread->sited_regions, node + 1);
    thread->sited_regions.items[node] = pair_number(&contexts->tree, site, region.second) + 1;
}

static void begin_region(const struct decoder *decoder, struct thread_decoder *thread,
                         const uint64_t *numbers)
{
    const struct translation *translation = thread->translation;
    uint32_t context =
        numbers[1] < translation->region_count ? translation->region_map[numbers[1]] : ROOT_CONTEXT;
    if (numbers[1] < thread->sited_regions.count && thread->sited_regions.items[numbers[1]])
        context = thread->sited_regions.items[numbers[1]];
    ARRAY_PUSH(&thread->open_regions, event_at(translation, TRACE_REGION, context,
                                               take_step(decoder, thread, numbers[0])));
}

static void end_region(struct decoder *decoder, struct thread_decoder *thread, uint64_t end_ns,
                       uint8_t flags)
{
    if (!thread->open_regions.count)
        return;
    struct trace_event *region = &thread->open_regions.items[--thread->open_regions.count];
    region->end_ns = end_ns;
    region->flags = flags;
    trace_rows_add(decoder->rows, region);
}

static void decode(void *context, const struct trace_entry *entry)
{
    struct decoder *decoder = context;
    if (entry->slot >= decoder->image->slots.count || !decoder->threads[entry->slot].translation)
        return;
    struct thread_decoder *thread = &decoder->threads[entry->slot];
    const uint64_t *numbers = entry->numbers;
    switch (entry->type) {
    case ENTRY_BEGIN:
        begin_region(decoder, thread, numbers);
        break;
    case ENTRY_REGION_SITE:
        site_region(decoder, thread, numbers[0], numbers[1]);
        break;
    case ENTRY_END:
        end_region(decoder, thread, take_step(decoder, thread, numbers[0]), 0);
        break;
    case ENTRY_CALL:
    case ENTRY_POLL:
        add_call(decoder, thread, entry);
        break;
    case ENTRY_MORE_POLLS:
        thread->poll.end_ns = take_step(decoder, thread, numbers[0]);
        thread->poll.calls = numbers[1] < UINT32_MAX ? (uint32_t)numbers[1] + 1 : UINT32_MAX;
        end_poll(decoder, thread);
        break;
    case ENTRY_SEND:
    case ENTRY_RECEIVE:
        ARRAY_PUSH(&thread->messages, *entry);
        break;
    case ENTRY_SKIPPED_SENDS:
    case ENTRY_SKIPPED_RECEIVES:
        add_end(decoder, entry,
                (struct message_end){.posted_ns = ns_of(decoder, numbers[4]), .bytes = numbers[3]});
        break;
    default:
        if (ns_of(decoder, numbers[0]) < decoder->uncounted_ns)
            decoder->uncounted_ns = ns_of(decoder, numbers[0]);
    }
}

/* The call, or the loop of polls, that the thread was last seen in. */
static void add_open_call(struct decoder *decoder, struct thread_decoder *thread, uint64_t end_ns)
{
    const struct thread_item *item = thread->translation->thread;
    struct trace_event call =
        event_at(thread->translation, TRACE_MPI, site_context(thread, item->mpi.site),
                 ns_of(decoder, item->mpi.since_ticks));
    if (thread->poll.context && item->wait.polling_ticks &&
        (!item->mpi.site || call.context == thread->poll.context) &&
        call.start_ns > thread->poll.end_ns) {
        thread->poll.end_ns = item->mpi.site ? end_ns : call.start_ns;
        thread->poll.flags = TRACE_UNFINISHED;
    } else if (item->mpi.site && item->mpi.since_ticks >= thread->ticks) {
        call.end_ns = end_ns;
        call.peer = item->mpi.peer;
        call.tag = item->mpi.tag;
        call.flags = TRACE_UNFINISHED;
        trace_rows_add(decoder->rows, &call);
    }
}

/* Of a trace that stopped early, nothing is known after the thread's last entry. */
static void finish_thread(struct decoder *decoder, struct thread_decoder *thread, bool is_whole)
{
    uint64_t end_ns = ns_of(decoder, is_whole ? UINT64_MAX : thread->ticks);
    if (is_whole && !pause_is_on(&decoder->image->info))
        add_open_call(decoder, thread, end_ns);
    end_poll(decoder, thread);
    while (thread->open_regions.count)
        end_region(decoder, thread, end_ns, TRACE_UNFINISHED);
    free(thread->open_regions.items);
    free(thread->sited_regions.items);
    free(thread->messages.items);
}

/* A process's later images add callers after those of its earlier ones. */
static const struct mpi_caller *caller_of(const struct translation *translation)
{
    const struct mpi_caller *found = NULL;
    ARRAY_EACH (caller, &translation->costs->mpi->callers)
        if (caller->thread == translation->slot_number)
            found = caller;
    return translation->slot->streams[STREAM_MPI_SITES].count ? found : NULL;
}

static void add_trace(const struct translation *threads, size_t count)
{
    const struct image *image = threads->image;
    const struct trace_status *status = &image->info.trace;
    const struct mpi_item *mpi = image_item(&image->process, STREAM_MPI, 0);
    struct trace_rows *rows = threads->costs->trace;
    struct decoder decoder = {.rows = rows,
                              .image = image,
                              .modules = translation_modules(threads->contexts, &image->process),
                              .threads = alloc_zeroed(image->slots.count, sizeof *decoder.threads),
                              .rank = mpi && mpi->world_rank == threads->costs->mpi->rank
                                          ? mpi->world_rank
                                          : PEER_OUTSIDE,
                              .uncounted_ns = UINT64_MAX};
    for (const struct translation *each = threads; each < threads + count; each++)
        decoder.threads[each->slot_number] =
            (struct thread_decoder){.translation = each, .caller = caller_of(each)};
    uint32_t flags = status->flags;
    if (!trace_visit(&rows->index, &image->info, decode, &decoder) ||
        image->info.flags & PROCESS_KEEPER_LOST)
        flags |= TRACE_FLAG_DAMAGED;
    for (size_t i = 0; i < count; i++)
        finish_thread(&decoder, &decoder.threads[threads[i].slot_number],
                      !(flags & (TRACE_FLAG_CUT | TRACE_FLAG_DAMAGED)));
    for (size_t i = rows->first_end; i < rows->ends.count; i++)
        if (rows->ends.items[i].posted_ns >= decoder.uncounted_ns)
            rows->ends.items[i].sender = PEER_OUTSIDE;
    if (flags & TRACE_FLAG_CUT && !(rows->current.flags & TRACE_FLAG_CUT))
        rows->current.stopped_ns = ns_of(&decoder, status->stopped_ticks);
    rows->current.flags |= flags;
    rows->current.lost_events += status->lost_events;
    free(decoder.threads);
    free(decoder.modules.merged);
}

void traced_events_add_wait(const struct translation *translation, const struct span *span,
                            uint32_t context, bool is_unfinished)
{
    if (translation->image->info.trace.ring_count || span->end_ns - span->start_ns < LONG_WAIT_NS)
        return;
    struct trace_event wait = event_at(translation, TRACE_WAIT, context, span->start_ns);
    wait.end_ns = span->end_ns;
    wait.flags = is_unfinished ? TRACE_UNFINISHED : 0;
    trace_rows_add(translation->costs->trace, &wait);
}

static void add_long_calls(const struct translation *translation)
{
    const struct mpi_caller *caller = caller_of(translation);
    for (size_t i = 0; caller && i < caller->spans.count; i++) {
        const struct mpi_span *call = &caller->spans.items[i];
        if (call->span.detail != SPAN_OUTSIDE && call->paused_parts < SPAN_PARTS)
            traced_events_add_wait(translation, &call->span,
                                   caller->sites.items[call->span.what].context,
                                   caller->ends_in_call && i + 1 == caller->spans.count);
    }
}

void traced_events_add(const struct translation *threads, size_t count)
{
    if (count && threads->image->info.trace.flags & TRACE_FLAG_ON)
        add_trace(threads, count);
    for (size_t i = 0; i < count; i++)
        add_long_calls(&threads[i]);
}
