#include "hangs/thread_place.h"

#include "endings/stacks.h"
#include "format/frame.h"
#include "views/traceback.h"

static json_t *name_frames(struct ending_reader *reader, const struct image *image,
                           const uint64_t *frames, size_t count)
{
    struct last_stack stack = {.slot = NO_SLOT};
    for (; stack.depth < count && frames[stack.depth]; stack.depth++)
        stack.frames[stack.depth] = (struct last_frame){frames[stack.depth], 1};
    /* Otherwise the last would be taken for the thread's root. */
    stack.frames[stack.depth++] = (struct last_frame){frame_marker(MARKER_CUT_STACK), 1};
    json_t *named = stack_name(reader, image, &image->process, &stack);
    stack_add_source(reader, named);
    return json_pack("{so}", "stack", named);
}

static const struct sync_site *open_wait(const struct image_owner *slot)
{
    const struct sync_site *site;
    for (size_t i = 0; (site = image_item(slot, STREAM_SYNC_SITES, i)); i++)
        if (site->opened_ticks && !sync_is_team(site->kind))
            return site;
    return NULL;
}

/* The runtime notes where each wait begins, which serves where no sample has caught the wait. */
static json_t *noted_stack(struct ending_reader *reader, const struct image *image, uint32_t slot,
                           uint32_t mpi_site)
{
    const struct image_owner *owner = &image->slots.items[slot];
    const struct mpi_site *call = mpi_site ? image_item(owner, STREAM_MPI_SITES, mpi_site) : NULL;
    const struct sync_site *wait = open_wait(owner);
    return call              ? name_frames(reader, image, &call->frame, 1)
           : !wait           ? NULL
           : wait->frames[0] ? name_frames(reader, image, wait->frames, SYNC_SITE_DEPTH)
                             : name_frames(reader, image, &wait->team_frame, 1);
}

static const char *entry_of(const json_t *seen)
{
    const json_t *first = json_array_get(json_object_get(seen, "stack"), 0);
    return row_text(first, "role") && !row_text_is(first, "role", "user")
               ? row_text(first, "function")
               : NULL;
}

static bool is_in_openmp(const json_t *seen)
{
    const json_t *first = json_array_get(json_object_get(seen, "stack"), 0);
    return row_text_is(first, "role", "openmp") || row_text_is(first, "role", "hookline");
}

json_t *thread_place(struct ending_reader *reader, const struct image *image, uint32_t slot,
                     struct posture *posture, bool *is_helper)
{
    const struct image_owner *owner = &image->slots.items[slot];
    const struct thread_item *thread = image_item(owner, STREAM_THREAD, 0);
    uint32_t mpi_site = posture->kind == POSTURE_POLLING ? thread->wait.polling_site
                        : posture->kind == POSTURE_MPI   ? thread->mpi.site
                                                         : 0;
    json_t *seen = ending_describe_thread(reader, image, slot), *place = json_object();
    if (posture->kind == POSTURE_OPENMP && thread->sync.doubtful && !is_in_openmp(seen))
        *posture = (struct posture){POSTURE_WORKING, 0};
    bool syncs = posture->kind == POSTURE_LOCK || posture->kind == POSTURE_OPENMP;
    *is_helper = !traceback_users_frame(seen) && (thread->samples || thread->last_blocked_ticks);
    struct mpi_name name = image_mpi_name(owner, mpi_site);
    row_set_text(place, "call",
                 mpi_site ? name.text
                 : syncs  ? sync_name(thread->sync.waiting)
                          : entry_of(seen));
    bool is_stale = row_number(seen, "sample_age_s") * 1e9 > (double)posture->ns;
    json_t *noted = (mpi_site || syncs) && (is_stale || posture->kind == POSTURE_POLLING ||
                                            !entry_of(seen) || !traceback_users_frame(seen))
                        ? noted_stack(reader, image, slot, mpi_site)
                        : NULL;
    const json_t *frame = traceback_users_frame(traceback_users_frame(noted) ? noted : seen);
    row_set_text(place, "function", row_text(frame, "function"));
    row_set_text(place, "file", row_text(frame, "file"));
    row_set_count_if(place, "line", row_number(frame, "line") > 0,
                     (uint64_t)row_number(frame, "line"));
    json_decref(noted);
    json_decref(seen);
    return place;
}
