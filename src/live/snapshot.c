#include "live/snapshot.h"

#include <sys/mman.h>
#include <unistd.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "endings/call_sites.h"
#include "link/keeper_link.h"
#include "link/plumbing.h"

/* Returns a descriptor that holds the node's record, or -1. */
static int ask_keeper_here(struct running *running)
{
    struct keeper_link link = keeper_connect(running->session);
    running->has_keeper_here = link.socket >= 0;
    int record = memfd_create("hookline-record", MFD_CLOEXEC);
    char written = 0;
    if (keeper_send(link, REQUEST_RECORD, &record, 1))
        keeper_receive(link, &written, sizeof written, RUNNING_PATIENCE_NS);
    keeper_disconnect(link);
    if (written)
        return record;
    close(record);
    return -1;
}

/* A later launch's folder holds only that launch. */
static uint64_t launch_that_was_named(const struct running *running)
{
    if (running_is_whole_session(running))
        return 0;
    record_files files = record_list(running->folder);
    record_places places = {0};
    for (size_t i = 0; i < files.count && !places.count; i++)
        record_index(&files.items[i], &places);
    uint64_t launch = places.count ? places.items[0].info.launch : 0;
    free(places.items);
    record_list_free(&files);
    return launch;
}

static uint64_t earliest_running_launch(const record_places *places)
{
    const struct process_info *earliest = NULL;
    ARRAY_EACH (place, places) {
        const struct process_info *info = &place->info;
        if (info->launch && info->state == PROCESS_RUNNING && !plumbing_includes(info->program) &&
            (!earliest || info->started_epoch_ns < earliest->started_epoch_ns))
            earliest = info;
    }
    return earliest ? earliest->launch : 0;
}

/* A script's earlier commands may have used more time than the one that runs now. */
static void keep_what_runs(record_places *places, uint64_t named_launch)
{
    uint64_t launch = named_launch ? named_launch : earliest_running_launch(places);
    size_t kept = 0;
    ARRAY_EACH (place, places) {
        const struct process_info *info = &place->info;
        if (launch ? info->launch == launch && info->state != PROCESS_REPLACED
                   : info->state == PROCESS_RUNNING)
            places->items[kept++] = *place;
    }
    places->count = kept;
}

void snapshot_take(struct snapshot *snapshot, struct running *running, enum snapshot_reach reach)
{
    char *problem = reach == REACH_ALL_NODES && running_has_other_nodes(running)
                        ? running_order(running, (struct order){ORDER_SAVE, 0}, RUNNING_PATIENCE_NS)
                        : NULL;
    free(problem); /* their checkpoints are shown, with their age */
    *snapshot = (struct snapshot){.handed_over = ask_keeper_here(running)};
    snapshot->files = running_records(running);
    snapshot->taken_epoch_ns = clock_ns(CLOCK_REALTIME);
    if (snapshot->handed_over >= 0)
        ARRAY_ADD(&snapshot->files)->path = alloc_format("/proc/self/fd/%d", snapshot->handed_over);
    /* The keeper's word replaces this node's checkpoints. */
    ARRAY_EACH (file, &snapshot->files)
        if (snapshot->handed_over < 0 || strcmp(file->header.node, running->session->node) != 0)
            record_index(file, &snapshot->places);
    keep_what_runs(&snapshot->places, launch_that_was_named(running));
    snapshot->cast = cast_choose(&snapshot->places);
}

void snapshot_free(struct snapshot *snapshot)
{
    if (snapshot->handed_over >= 0)
        close(snapshot->handed_over);
    free(snapshot->cast.members.items);
    free(snapshot->places.items);
    record_list_free(&snapshot->files);
}

bool snapshot_has_running(const struct snapshot *snapshot)
{
    ARRAY_EACH (member, &snapshot->cast.members)
        if (snapshot_place(member)->info.state == PROCESS_RUNNING)
            return true;
    return false;
}

bool snapshot_load(const struct cast_member *member, struct symbol_shelf *shelf,
                   struct image *image)
{
    if (!record_load(snapshot_place(member), image))
        return false;
    call_sites_name(image, shelf);
    return true;
}

uint64_t snapshot_age_ns(const struct snapshot *snapshot, const struct record_file *file)
{
    return saturating_difference(snapshot->taken_epoch_ns, file->header.written_epoch_ns);
}

bool snapshot_is_from_here(const struct snapshot *snapshot, const struct record_file *file)
{
    return snapshot->handed_over >= 0 && file == &snapshot->files.items[snapshot->files.count - 1];
}
