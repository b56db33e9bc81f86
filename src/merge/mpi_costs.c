#include "merge/mpi_costs.h"

#include <string.h>

#include "analysis/mpi_job.h"

static void add_site_costs(const struct translation *translation, uint32_t context,
                           const struct mpi_site *site, uint64_t open_ns)
{
    translation_add_cost(translation, context, METRIC_MPI_CALLS, site->calls);
    translation_add_cost(translation, context, METRIC_MPI_NS,
                         image_ns(translation->image, site->ticks) + open_ns);
    translation_add_cost(translation, context, METRIC_MPI_BYTES, site->bytes);
    for (int class = 0; class < SIZE_CLASS_COUNT; class ++)
        translation_add_cost(translation, context, METRIC_MPI_SIZES + class, site->sizes[class]);
    /* What a rank holds when it dies, or at a checkpoint, it might still have freed. */
    const struct process_info *info = &translation->image->info;
    if (!(info->flags & PROCESS_MPI_FINALIZED) || translation->thread->mpi.site)
        return;
    translation_add_cost(translation, context, METRIC_MPI_LEAKS + OBJECT_REQUEST,
                         site->live_requests);
    if (site->object < OBJECT_KIND_COUNT)
        translation_add_cost(translation, context, METRIC_MPI_LEAKS + site->object,
                             site->live_objects);
}

static uint64_t open_call_ticks(const struct translation *translation)
{
    const struct thread_item *thread = translation->thread;
    return image_measured_since(translation->image, thread->mpi.since_ticks, thread->pauses.at_mpi);
}

static bool starts_or_ends_mpi(const char *name)
{
    static const char session[] = "MPI_Session_";
    return !strcmp(name, "MPI_Init") || !strcmp(name, "MPI_Init_thread") ||
           !strcmp(name, "MPI_Finalize") || !strncmp(name, session, sizeof session - 1);
}

static void add_sites(const struct translation *translation, const struct module_map *modules,
                      struct mpi_caller *caller)
{
    const struct mpi_position *position = &translation->thread->mpi;
    const struct image *image = translation->image;
    const struct mpi_site *site;
    for (size_t i = 0; (site = image_item(translation->slot, STREAM_MPI_SITES, i)); i++) {
        uint32_t region = translation_context(translation, modules, ROOT_CONTEXT,
                                              frame_make(FRAME_MODULE_REGION, site->region));
        uint32_t context = !site->calls && !(i && image->info.pause_clock)
                               ? ROOT_CONTEXT
                               : translation_context(
                                     translation, modules,
                                     translation_context(translation, modules, region, site->frame),
                                     frame_make(FRAME_MODULE_MPI, i));
        uint64_t open_ns =
            i && i == position->site ? image_ns(image, open_call_ticks(translation)) : 0;
        uint64_t span_ns = image_ns(image, site->span_ticks) + open_ns;
        add_site_costs(translation, context, site, open_ns);
        ARRAY_PUSH(&caller->sites, (struct site_time){context, span_ns});
        if (!starts_or_ends_mpi(image_mpi_name(translation->slot, i).text))
            caller->busy_ns += span_ns;
    }
}

static void add_span(struct mpi_caller *caller, struct mpi_span item)
{
    size_t words = caller->partners.count;
    if (item.span.detail == SPAN_PARTNERS &&
        (item.target >= words || caller->partners.items[item.target] >= words - item.target))
        item.span.detail = SPAN_UNKNOWN;
    if (item.span.detail == SPAN_OUTSIDE ||
        (item.span.what < caller->sites.count && caller->sites.items[item.span.what].context))
        ARRAY_PUSH(&caller->spans, item);
}

/* From the thread's last call, or its entry into this one, until it was last seen. */
static void add_last_span(const struct translation *translation, struct mpi_caller *caller)
{
    const struct mpi_position *position = &translation->thread->mpi;
    const struct image *image = translation->image;
    uint64_t start_ns = image_epoch_ns(image, position->since_ticks),
             end_ns = image_epoch_ns(image, image->info.seen.ticks);
    size_t count = caller->spans.count;
    if (!translation->thread->tid || start_ns >= end_ns ||
        (count && caller->spans.items[count - 1].span.end_ns >= end_ns))
        return;
    uint64_t ticks = image_ticks_since(image, position->since_ticks);
    uint64_t paused_ticks = saturating_difference(ticks, open_call_ticks(translation));
    enum mpi_span_kind kind = !position->site                                  ? SPAN_OUTSIDE
                              : position->group                                ? SPAN_GROUP
                              : position->peer >= 0 && position->requests <= 1 ? SPAN_PARTNER
                                                                               : SPAN_UNKNOWN;
    add_span(caller, (struct mpi_span){
                         .span = {start_ns, end_ns, position->site, (uint16_t)kind, 0},
                         .target = position->group ? position->group
                                                   : (uint32_t)position->peer |
                                                         (position->sends ? PARTNER_RECEIVES : 0),
                         .posted_ns = start_ns,
                         .sequence = position->sequence,
                         .source = PEER_NONE,
                         .paused_parts = span_parts(paused_ticks, ticks)});
    caller->ends_in_call = position->site && caller->spans.count > count;
}

void mpi_costs_add_thread(const struct translation *translation, const struct module_map *modules)
{
    const struct image_owner *slot = translation->slot;
    if (!slot->streams[STREAM_MPI_SITES].count)
        return;
    struct mpi_caller *caller = ARRAY_ADD(&translation->costs->mpi->callers);
    caller->thread = translation->slot_number;
    caller->level = slot->streams[STREAM_MPI_TIMELINE].level;
    add_sites(translation, modules, caller);
    const uint32_t *partner;
    for (size_t i = 0; (partner = image_item(slot, STREAM_MPI_PARTNERS, i)); i++)
        ARRAY_PUSH(&caller->partners, *partner);
    const struct mpi_span *span;
    for (size_t i = 0; (span = image_item(slot, STREAM_MPI_TIMELINE, i)); i++)
        add_span(caller, *span);
    add_last_span(translation, caller);
}

/* The thread that another waited for at that time, or else that one itself. */
static uint16_t working_slot(const struct image *image, uint16_t slot, uint64_t ns)
{
    const struct image_stream *stream = &image->slots.items[slot].streams[STREAM_SYNC_TIMELINE];
    const struct span *wait =
        spans_from(stream->items, stream->count, sizeof(struct sync_span), ns);
    return wait && wait->start_ns < ns && wait->detail < image->slots.count ? wait->detail : slot;
}

/* While a rank's MPI thread waits at a barrier or lock, the rank is where the late thread is. */
static void add_sightings(const struct process_costs *costs, const struct image *image,
                          struct mpi_caller *caller)
{
    for (size_t slot = 0; slot < costs->slots.count; slot++)
        ARRAY_EACH (sighting, &costs->slots.items[slot].seen)
            if (span_covers_instant(sighting->start_ns, sighting->end_ns, caller->level) &&
                working_slot(image, caller->thread, sighting->end_ns) == slot)
                ARRAY_PUSH(&caller->seen, *sighting);
    sightings_sort(&caller->seen);
}

static uint64_t window_ticks(const struct image *image, const struct mpi_item *item)
{
    return item->finalize_ticks
               ? saturating_difference(item->finalize_ticks - item->paused_at_finalize,
                                       item->ready_ticks - item->paused_at_ready)
               : image_measured_since(image, item->ready_ticks, item->paused_at_ready);
}

static void add_peer(struct mpi_process *process, const struct mpi_peer_item *item)
{
    struct mpi_peer peer = item->all;
    peer.sent_messages = saturating_difference(peer.sent_messages, item->paused.sent_messages);
    peer.sent_bytes = saturating_difference(peer.sent_bytes, item->paused.sent_bytes);
    peer.received_messages =
        saturating_difference(peer.received_messages, item->paused.received_messages);
    peer.received_bytes = saturating_difference(peer.received_bytes, item->paused.received_bytes);
    if (peer.sent_messages || peer.received_messages)
        ARRAY_PUSH(&process->peers, peer);
}

void mpi_costs_add_process(struct process_costs *costs, const struct image *image)
{
    struct mpi_process *process = costs->mpi;
    const struct mpi_item *item = image_item(&image->process, STREAM_MPI, 0);
    if (!item)
        return;
    ARRAY_EACH (caller, &process->callers)
        if (!caller->seen.count && caller->thread < image->slots.count)
            add_sightings(costs, image, caller);
    process->item = *item;
    process->is_present = true;
    process->window_ns += item->ready_ticks ? image_ns(image, window_ticks(image, item)) : 0;
    const struct mpi_group *group;
    for (size_t i = 0; (group = image_item(&image->process, STREAM_MPI_GROUPS, i)); i++)
        ARRAY_PUSH(&process->groups, group->identity);
    const struct mpi_meeting *meeting;
    for (size_t i = 0; (meeting = image_item(&image->process, STREAM_MPI_MEETINGS, i)); i++)
        if (meeting->number)
            ARRAY_PUSH(&process->meetings, *meeting);
    const struct mpi_peer_item *peer;
    for (size_t i = 0; (peer = image_item(&image->process, STREAM_MPI_PEERS, i)); i++)
        add_peer(process, peer);
}
