#include "merge/sync_costs.h"

#include "base/alloc.h"
#include "merge/traced_events.h"
#include "merge/wait_blame.h"

/* An open call lasts until the end of a worker's region, or else until the process was last seen.
 */
static uint64_t open_ticks(const struct translation *translation, const struct sync_site *site)
{
    const struct sync_position *position = &translation->thread->sync;
    if (!site->opened_ticks || (position->doubtful && !sync_is_team(site->kind)))
        return 0;
    return position->released_ticks
               ? saturating_difference(position->released_ticks -
                                           translation->thread->pauses.at_release,
                                       site->opened_ticks - site->paused_at_open)
               : image_measured_since(translation->image, site->opened_ticks, site->paused_at_open);
}

static bool is_runtime(const struct module_map *modules, uint64_t frame)
{
    enum module_role role = translation_role(modules, frame);
    return role == ROLE_OPENMP || role == ROLE_HOOKLINE;
}

/* The frames that the program is to be shown. */
static size_t own_depth(const struct module_map *modules, const struct sync_site *site)
{
    size_t depth = 0;
    while (depth < SYNC_SITE_DEPTH && site->frames[depth] &&
           !is_runtime(modules, site->frames[depth]))
        depth++;
    return depth;
}

/* Not if libc, MPI or the OpenMP runtime took the lock for itself. */
static bool is_programs_lock(const struct module_map *modules, const struct sync_site *site)
{
    for (size_t depth = 0; depth < SYNC_SITE_DEPTH && site->frames[depth]; depth++) {
        enum module_role role = translation_role(modules, site->frames[depth]);
        if (role != ROLE_SYSTEM)
            return role == ROLE_USER || role == ROLE_NONE ||
                   (depth == 0 && translation_is_stand_in(modules, site->frames[0]));
    }
    return false;
}

/* A wait with no frame of its own ends its parallel region, or was a tail call from the body. */
static uint32_t wait_context(const struct translation *translation,
                             const struct module_map *modules, const struct sync_site *site)
{
    uint32_t context = translation_context(translation, modules, ROOT_CONTEXT,
                                           frame_make(FRAME_MODULE_REGION, site->region));
    size_t depth = own_depth(modules, site);
    if (!depth)
        context = translation_context(translation, modules, context,
                                      site->team_frame ? site->team_frame
                                                       : frame_marker(MARKER_UNKNOWN_CODE));
    while (depth > 0)
        context = translation_context(translation, modules, context, site->frames[--depth]);
    return contexts_call(translation->contexts, context, sync_name(site->kind));
}

static void add_to_team(const struct translation *translation, const struct module_map *modules,
                        const struct sync_site *site, uint64_t ns)
{
    uint32_t context =
        contexts_call(translation->contexts,
                      translation_context(translation, modules, ROOT_CONTEXT, site->team_frame),
                      sync_name(SYNC_TEAM_STARTED));
    translation_add_cost(translation, context,
                         sync_is_team(site->kind)     ? METRIC_TEAM_NS
                         : site->kind < SYNC_CRITICAL ? METRIC_TEAM_BARRIER_NS
                                                      : METRIC_TEAM_LOCK_NS,
                         ns);
    if (site->kind == SYNC_TEAM_NESTED)
        translation_add_cost(translation, context, METRIC_TEAM_NESTED_NS, ns);
    if (site->kind == SYNC_TEAM_STARTED || site->kind == SYNC_TEAM_NESTED) {
        translation_add_cost(translation, context, METRIC_TEAM_CALLS, site->calls);
        translation_add_cost(translation, context, METRIC_TEAM_WALL_NS, ns);
    }
}

static bool works_in(const struct image_owner *slot, uint64_t team_frame)
{
    const struct thread_item *thread = image_item(slot, STREAM_THREAD, 0);
    if (!thread || thread->sync.waiting == SYNC_BARRIER || thread->sync.released_ticks)
        return false;
    const struct sync_site *site;
    for (size_t i = 0; (site = image_item(slot, STREAM_SYNC_SITES, i)); i++)
        if (sync_is_team(site->kind) && site->opened_ticks && site->team_frame == team_frame)
            return true;
    return false;
}

/* At a barrier that is still closed, it is a thread that has not arrived. */
static uint16_t awaited_now(const struct translation *translation, const struct sync_site *site)
{
    const struct sync_position *position = &translation->thread->sync;
    if (position->released_ticks || site->kind >= SYNC_CRITICAL)
        return position->awaited_slot;
    for (size_t slot = 0; site->kind == SYNC_BARRIER && slot < translation->image->slots.count;
         slot++)
        if (works_in(&translation->image->slots.items[slot], site->team_frame))
            return (uint16_t)slot;
    return NOBODY;
}

static void add_site(const struct translation *translation, const struct module_map *modules,
                     size_t index, struct blamed_site *blamed)
{
    const struct image *image = translation->image;
    const struct sync_site *site = image_item(translation->slot, STREAM_SYNC_SITES, index);
    uint64_t open_ns = image_ns(image, open_ticks(translation, site));
    uint64_t ns = image_ns(image, site->ticks) + open_ns;
    /* Dr.Hook's interface starts teams of its own. */
    if (!site->kind || site->kind >= SYNC_KIND_COUNT ||
        translation_role(modules, site->team_frame) == ROLE_HOOKLINE ||
        (site->kind >= SYNC_MUTEX && !is_programs_lock(modules, site)))
        return;
    if (site->team_frame)
        add_to_team(translation, modules, site, ns);
    if (sync_is_team(site->kind) || !ns)
        return;
    uint64_t opened_ns = image_epoch_ns(image, site->opened_ticks);
    *blamed = (struct blamed_site){.context = wait_context(translation, modules, site),
                                   .reason = site->kind < SYNC_CRITICAL ? WAIT_BARRIER : WAIT_LOCK,
                                   .ns = ns,
                                   .open = {opened_ns, opened_ns + open_ns, (uint32_t)index,
                                            open_ns ? awaited_now(translation, site) : NOBODY, 0}};
}

static void add_long_waits(const struct translation *translation, const struct blamed_site *sites,
                           size_t count)
{
    const struct span *span;
    for (size_t i = 0; (span = image_item(translation->slot, STREAM_SYNC_TIMELINE, i)); i++)
        if (span->what < count)
            traced_events_add_wait(translation, span, sites[span->what].context, false);
    for (size_t i = 0; i < count; i++)
        traced_events_add_wait(translation, &sites[i].open, sites[i].context,
                               !translation->thread->sync.released_ticks);
}

void sync_costs_add(const struct translation *translation, const struct module_map *modules,
                    const handovers *handovers)
{
    size_t count = translation->slot->streams[STREAM_SYNC_SITES].count;
    struct blamed_site *sites = alloc_zeroed(count, sizeof *sites);
    for (size_t i = 0; i < count; i++)
        add_site(translation, modules, i, &sites[i]);
    wait_blame_add(translation, handovers, sites, count);
    add_long_waits(translation, sites, count);
    free(sites);
}
