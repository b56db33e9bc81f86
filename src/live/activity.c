#include "live/activity.h"

#include "base/alloc.h"
#include "base/progress.h"

#define REFRESH_INTERVAL_NS NS_PER_S
#define LONGEST_INTERVAL_NS (60 * NS_PER_S)
#define LEAST_SPAN_NS (3 * NS_PER_S)

/* The job may need every core, so refreshing takes at most one part in this many of one. */
enum { REFRESH_THRIFT = 25 };

static void rank_free(struct rank_activity *rank)
{
    rank_state_free(&rank->state);
    reading_free(&rank->base);
    reading_free(&rank->next_base);
    reading_free(&rank->latest);
}

static void add_reading(struct rank_activity *rank, struct reading reading)
{
    if (!rank->base.ns || reading.ns - rank->next_base.ns >= LEAST_SPAN_NS) {
        reading_free(&rank->base);
        rank->base = rank->next_base;
        rank->next_base = reading_copy(&reading);
    }
    reading_free(&rank->latest);
    rank->latest = reading;
}

/* Returns false if there is nothing to show of it. A checkpoint that was read before is not
 * unpacked again. */
static bool update_rank(struct activity *activity, struct rank_activity *rank,
                        const struct cast_member *member)
{
    const struct record_place *place = snapshot_place(member);
    if (rank->info.pid != place->info.pid || rank->info.started.ns != place->info.started.ns)
        rank_free(rank);
    rank->member = member;
    rank->rank = member->rank;
    rank->age_ns = snapshot_is_from_here(&activity->snapshot, place->file) ||
                           place->info.state != PROCESS_RUNNING
                       ? 0
                       : snapshot_age_ns(&activity->snapshot, place->file);
    struct image image;
    if (rank->state.label && rank->info.seen.ns == place->info.seen.ns &&
        rank->info.state == place->info.state)
        return true;
    if (!snapshot_load(member, &activity->names.reader.shelf, &image))
        return false;
    rank->info = image.info;
    rank_state_free(&rank->state);
    rank->state = rank_state_of(&activity->names.reader, &image);
    add_reading(rank, reading_take(&activity->names, &image));
    image_free(&image);
    return true;
}

static void update_ranks(struct activity *activity)
{
    __typeof__(activity->ranks) old = activity->ranks;
    activity->ranks = (__typeof__(old)){0};
    const struct cast *cast = &activity->snapshot.cast;
    size_t at = 0;
    ARRAY_EACH (member, &cast->members) {
        if (member->rank == NO_RANK)
            break;
        if (!activity->refresh_count)
            progress_show("reading ranks", activity->ranks.count, cast->members.count);
        while (at < old.count && old.items[at].rank < member->rank)
            rank_free(&old.items[at++]);
        struct rank_activity rank = {0};
        if (at < old.count && old.items[at].rank == member->rank)
            rank = old.items[at++];
        if (update_rank(activity, &rank, member))
            ARRAY_PUSH(&activity->ranks, rank);
        else
            rank_free(&rank);
    }
    while (at < old.count)
        rank_free(&old.items[at++]);
    free(old.items);
    if (!activity->refresh_count)
        progress_end();
}

static void note_communicators(struct activity *activity)
{
    amounts alive =
        activity_amounts(activity->ranks.items, activity->ranks.count, MEASURE_COMMUNICATORS);
    if (alive.count && alive.items[0].value > activity->most_communicators)
        activity->most_communicators = alive.items[0].value;
    free(alive.items);
}

void activity_refresh(struct activity *activity, enum snapshot_reach reach)
{
    struct running *running = activity->running;
    uint64_t started_ns = clock_ns(CLOCK_MONOTONIC);
    struct snapshot snapshot;
    snapshot_take(&snapshot, running, reach);
    activity->silent_count = reach == REACH_ALL_NODES ? running->silent_nodes.count : 0;
    activity->has_ended = !running->has_keeper_here && !running_has_other_nodes(running);
    if (activity->has_ended || !snapshot_has_running(&snapshot)) {
        snapshot_free(&snapshot);
    } else {
        snapshot_free(&activity->snapshot);
        activity->snapshot = snapshot;
        update_ranks(activity);
        note_communicators(activity);
    }
    /* Only the first reads the program's symbols, and waiting for other nodes costs nothing. */
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    uint64_t pause_ns = activity->refresh_count++ && reach == REACH_THIS_NODE
                            ? REFRESH_THRIFT * (now_ns - started_ns)
                            : 0;
    activity->due_ns = now_ns + (pause_ns < REFRESH_INTERVAL_NS   ? REFRESH_INTERVAL_NS
                                 : pause_ns > LONGEST_INTERVAL_NS ? LONGEST_INTERVAL_NS
                                                                  : pause_ns);
}

void activity_open(struct activity *activity, struct running *running)
{
    *activity = (struct activity){.running = running, .snapshot.handed_over = -1};
    activity_refresh(activity, REACH_THIS_NODE);
}

void activity_close(struct activity *activity)
{
    ARRAY_EACH (rank, &activity->ranks)
        rank_free(rank);
    free(activity->ranks.items);
    reading_names_free(&activity->names);
    snapshot_free(&activity->snapshot);
}

static double per_ns(const struct rank_activity *rank)
{
    return rank->info.state == PROCESS_RUNNING && activity_span_ns(rank)
               ? 1 / (double)activity_span_ns(rank)
               : 0;
}

double activity_cpu(const struct rank_activity *rank)
{
    return (double)saturating_difference(rank->latest.cpu_ns, rank->base.cpu_ns) * per_ns(rank);
}

/* Several threads may be in MPI at once. */
double activity_mpi_share(const struct rank_activity *rank)
{
    double share =
        (double)saturating_difference(rank->latest.mpi_ns, rank->base.mpi_ns) * per_ns(rank);
    return share < 1 ? share : 1;
}

amounts activity_amounts(const struct rank_activity *ranks, size_t count, enum measure measure)
{
    amounts sums = {0};
    bool is_rate = measure != MEASURE_COMMUNICATORS;
    for (size_t i = 0; i < count; i++) {
        const struct reading *base = &ranks[i].base, *latest = &ranks[i].latest;
        amounts own = {0};
        ARRAY_EACH (amount, &latest->amounts[measure])
            amounts_add(&own, amount->name, amount->value);
        ARRAY_EACH (amount, &base->amounts[measure])
            amounts_add(&own, amount->name, is_rate ? -amount->value : 0);
        double weight =
            is_rate ? per_ns(&ranks[i]) * NS_PER_S : ranks[i].info.state == PROCESS_RUNNING;
        ARRAY_EACH (amount, &own)
            if (amount->value > 0)
                amounts_add(&sums, amount->name, amount->value * weight);
        free(own.items);
    }
    amounts_rank(&sums);
    return sums;
}
