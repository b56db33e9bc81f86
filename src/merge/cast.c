#include "merge/cast.h"

#include <string.h>

#include "arch/clock.h"
#include "link/plumbing.h"

enum { OTHERS_LIMIT = 64 };

/* A shell or launcher counts as having used this much less. */
#define PLUMBING_ALLOWANCE_NS ((int64_t)NS_PER_S / 2)

static int compare_processes(const struct record_place *a, const struct record_place *b)
{
    int order = strcmp(a->file->header.node, b->file->header.node);
    if (!order)
        order = COMPARE(a->info.pid, b->info.pid);
    return order ? order : COMPARE(a->info.first_started_ns, b->info.first_started_ns);
}

/* Of two copies of one image, the one that knows more comes first. */
static int compare_places(const void *first, const void *second)
{
    const struct record_place *a = first, *b = second;
    int order = compare_processes(a, b);
    if (!order)
        order = COMPARE(a->info.started.ns, b->info.started.ns);
    if (!order)
        order = COMPARE(b->info.state != PROCESS_RUNNING, a->info.state != PROCESS_RUNNING);
    return order ? order : COMPARE(b->info.seen.ns, a->info.seen.ns);
}

static void drop_outdated(record_places *places)
{
    ARRAY_SORT(places, compare_places);
    size_t kept = 0;
    ARRAY_EACH (place, places) {
        const struct record_place *last = kept ? &places->items[kept - 1] : NULL;
        if (!last || compare_processes(last, place) ||
            last->info.started.ns != place->info.started.ns)
            places->items[kept++] = *place;
    }
    places->count = kept;
}

static int64_t weight_of(const struct process_info *info, uint64_t cpu_ns)
{
    return (int64_t)(cpu_ns & INT64_MAX) -
           (plumbing_includes(info->program) ? PLUMBING_ALLOWANCE_NS : 0);
}

/* Positive if the first has the better claim to be the program. */
static int compare_claims(const struct process_info *a, uint64_t a_cpu_ns,
                          const struct process_info *b, uint64_t b_cpu_ns)
{
    if ((a->flags ^ b->flags) & PROCESS_MPI_STARTED)
        return a->flags & PROCESS_MPI_STARTED ? 1 : -1;
    if (!process_did_work(a) && !process_did_work(b) && (a->flags ^ b->flags) & PROCESS_FORKED)
        return a->flags & PROCESS_FORKED ? -1 : 1;
    if (strcmp(a->program, b->program) == 0) /* as all ranks are; matching names is slow */
        return COMPARE(a_cpu_ns & INT64_MAX, b_cpu_ns & INT64_MAX);
    return COMPARE(weight_of(a, a_cpu_ns), weight_of(b, b_cpu_ns));
}

static int compare_members(const struct cast_member *a, const struct cast_member *b)
{
    return compare_claims(&a->leading->info, a->cpu_ns, &b->leading->info, b->cpu_ns);
}

static void gather_members(struct cast *cast, const record_places *places)
{
    struct cast_member *member = NULL;
    ARRAY_EACH (place, places) {
        const struct process_info *info = &place->info;
        if (!member || compare_processes(member->images, place) != 0) {
            member = ARRAY_ADD(&cast->members);
            *member = (struct cast_member){.images = place, .leading = place, .rank = NO_RANK};
        } else {
            cast->all_cpu_ns -= cpu_time_ns(place[-1].info.cpu);
        }
        cast->all_cpu_ns += cpu_time_ns(info->cpu);
        member->image_count++;
        member->cpu_ns += process_cpu_ns(info);
        if (compare_claims(info, process_cpu_ns(info), &member->leading->info,
                           process_cpu_ns(&member->leading->info)) >= 0)
            member->leading = place;
    }
}

static int by_rank_then_claim(const void *first, const void *second)
{
    const struct cast_member *a = first, *b = second;
    int order = COMPARE((unsigned)a->rank, (unsigned)b->rank);
    return order ? order : compare_members(b, a);
}

/* A rank's children inherit its number from the launcher, so each number goes to the best claim. */
static void assign_ranks(struct cast *cast)
{
    struct cast_member *best = cast->members.items;
    ARRAY_EACH (member, &cast->members)
        if (compare_members(member, best) > 0)
            best = member;
    uint64_t launch = best->leading->info.launch;
    best->rank = 0;
    ARRAY_EACH (member, &cast->members)
        if (launch && member->leading->info.launch == launch && member->leading->info.rank >= 0)
            member->rank = member->leading->info.rank;

    ARRAY_SORT(&cast->members, by_rank_then_claim);
    int last_rank = NO_RANK;
    ARRAY_EACH (member, &cast->members) {
        if (member->rank == last_rank || member->rank == NO_RANK) {
            member->rank = NO_RANK;
            continue;
        }
        last_rank = member->rank;
        if (member->leading->info.rank_count > cast->expected_ranks)
            cast->expected_ranks = member->leading->info.rank_count;
    }
    if (last_rank >= cast->expected_ranks && last_rank < INT32_MAX)
        cast->expected_ranks = last_rank + 1;
    ARRAY_SORT(&cast->members, by_rank_then_claim);
}

static void leave_out_minor_others(struct cast *cast)
{
    size_t kept = 0, others = 0;
    ARRAY_EACH (member, &cast->members) {
        const struct process_info *info = &member->leading->info;
        if (member->rank == NO_RANK) {
            if (plumbing_is_launcher(info->program))
                continue;
            if (!process_did_work(info) || weight_of(info, member->cpu_ns) < 0 ||
                ++others > OTHERS_LIMIT) {
                cast->unlisted_count++;
                cast->unlisted_cpu_ns += member->cpu_ns;
                continue;
            }
        }
        cast->members.items[kept++] = *member;
    }
    cast->members.count = kept;
}

struct cast cast_choose(record_places *places)
{
    struct cast cast = {0};
    drop_outdated(places);
    gather_members(&cast, places);
    if (cast.members.count) {
        assign_ranks(&cast);
        leave_out_minor_others(&cast);
    }
    return cast;
}

uint64_t cast_member_bytes(const struct cast_member *member)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < member->image_count; i++)
        bytes += member->images[i].entry.body_bytes;
    return bytes;
}
