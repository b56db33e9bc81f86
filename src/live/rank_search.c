#include "live/rank_search.h"

#include <string.h>
#include <unistd.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "live/running.h"
#include "merge/cast.h"
#include "store/run_folder.h"

#define KEEPER_PATIENCE_NS (5 * NS_PER_S)

static int rank_of(const struct process_info *info)
{
    return info->rank > 0 ? info->rank : 0;
}

/* One that is held has done no work yet, so the cast might prefer the script that started it. */
static const struct record_place *find_held(const record_places *places, int rank)
{
    const struct record_place *found = NULL;
    ARRAY_EACH (place, places)
        if (place->info.held && place->info.state == PROCESS_RUNNING &&
            (rank == NO_RANK || rank == rank_of(&place->info)) &&
            (!found || rank_of(&place->info) < rank_of(&found->info)))
            found = place;
    return found;
}

static const struct record_place *find_cast(const struct cast *cast, int rank)
{
    ARRAY_EACH (member, &cast->members)
        if (member->rank == rank)
            return &member->images[member->image_count - 1];
    return NULL;
}

static char *choose(const char *folder, record_places *places, int rank, struct rank_process *found)
{
    struct cast cast = cast_choose(places);
    const struct record_place *place = find_held(places, rank);
    if (rank == NO_RANK && (place || cast.expected_ranks <= 1))
        rank = place ? rank_of(&place->info) : 0;
    if (!place && rank != NO_RANK)
        place = find_cast(&cast, rank);
    free(cast.members.items);
    if (rank == NO_RANK)
        return alloc_format("no rank of %s is held; choose one from 0 to %d with --rank", folder,
                            cast.expected_ranks - 1);
    if (!place && cast.expected_ranks && rank >= cast.expected_ranks)
        return alloc_format("%s has no rank %d; its last is rank %d", folder, rank,
                            cast.expected_ranks - 1);
    if (!place)
        return alloc_format("rank %d of %s has not started, or is not recorded; try again when it "
                            "runs",
                            rank, folder);
    if (place->info.state != PROCESS_RUNNING && place->info.state != PROCESS_REPLACED)
        return alloc_format("rank %d has ended; hookline report %s --view endings shows how", rank,
                            folder);
    *found = (struct rank_process){.info = place->info, .rank = rank};
    memcpy(found->node, place->file->header.node, sizeof found->node - 1);
    return NULL;
}

static char *search_records(const char *folder, int rank, struct rank_process *found)
{
    record_files files = record_list(folder);
    record_places places = {0};
    ARRAY_EACH (file, &files)
        record_index(file, &places);
    char *problem = choose(folder, &places, rank, found);
    free(places.items);
    record_list_free(&files);
    return problem;
}

/* A script may launch several jobs, and the one that runs is most likely its last. */
static char *last_launch(const char *folder)
{
    char *last = alloc_text(folder);
    for (int launch = 2;; launch++) {
        char *next = alloc_format(LATER_LAUNCH_FORMAT, folder, launch);
        bool exists = access(next, F_OK) == 0;
        free(exists ? last : next);
        if (!exists)
            return last;
        last = next;
    }
}

char *rank_search(const char *folder, int rank, struct rank_process *found)
{
    struct running running;
    char *problem = running_open(&running, folder);
    if (!problem)
        problem = running_order(&running, (struct order){.kind = ORDER_SAVE}, KEEPER_PATIENCE_NS);
    if (!problem) {
        char *launch = last_launch(folder);
        problem = search_records(launch, rank, found);
        free(launch);
    }
    if (!problem)
        found->is_here = strcmp(found->node, running.session->node) == 0;
    running_close(&running);
    return problem;
}
