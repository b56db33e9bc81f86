#include "merge/wait_blame.h"

#include "arch/clock.h"
#include "base/alloc.h"

#define BRIEF_NS (25 * NS_PER_MS)

/* One sighting says little of many brief waits. */
enum { MOST_LOOKS = 256, FEWEST_BRIEF_SEEN = 3 };

/* The timeline has every wait that is longer than the gap between its instants. The others that it
 * has stand for the rest of the site's time. */
struct site_sample {
    uint64_t long_ns, short_count;
};

/* Waits of like length, at one site, for one thread. Some pass between two sightings of that
 * thread, and the others speak for them. */
struct wait_group {
    uint32_t site;
    uint16_t awaited;
    unsigned sightings_lacking;
    uint64_t ns, seen_ns;
};

struct seen_part {
    uint32_t group, meanwhile;
    uint64_t ns;
};

struct blaming {
    const struct translation *translation;
    const handovers *handovers;
    const struct blamed_site *sites;
    struct pair_numbering group_keys;
    ARRAY(struct wait_group) groups;
    ARRAY(struct seen_part) parts;
};

static uint64_t share(uint64_t ns, uint64_t part, uint64_t whole)
{
    return whole ? (uint64_t)((unsigned __int128)ns * part / whole) : 0;
}

static void add_wait(const struct blaming *blaming, uint64_t site, uint16_t awaited,
                     uint32_t meanwhile, uint64_t ns)
{
    if (ns)
        wait_sums_add(&blaming->translation->costs->thread_waits,
                      (struct wait){.context = blaming->sites[site].context,
                                    .meanwhile = meanwhile,
                                    .for_rank = NO_RANK,
                                    .through_rank = NO_RANK,
                                    .thread = blaming->translation->slot_number,
                                    .for_thread = awaited,
                                    .reason = blaming->sites[site].reason,
                                    .ns = ns});
}

static uint32_t group_of(struct blaming *blaming, const struct span *span)
{
    uint64_t length_class = 0;
    for (uint64_t rest = (span->end_ns - span->start_ns) / BRIEF_NS; rest; rest /= 4)
        length_class++;
    uint32_t group =
        pair_number(&blaming->group_keys, span->what, length_class << 16 | span->detail);
    if (group == blaming->groups.count)
        ARRAY_PUSH(&blaming->groups,
                   (struct wait_group){span->what, span->detail,
                                       length_class ? 1 : FEWEST_BRIEF_SEEN, 0, 0});
    return group;
}

static void add_span(struct blaming *blaming, const struct span *span, uint64_t ns)
{
    const struct translation *translation = blaming->translation;
    if (span->detail >= translation->costs->slots.count ||
        span->detail == translation->slot_number) {
        add_wait(blaming, span->what, NO_THREAD, 0, ns);
        return;
    }
    const sightings *seen = &translation->costs->slots.items[span->detail].seen;
    uint64_t length_ns = span->end_ns - span->start_ns, looks = length_ns / (2 * NS_PER_MS) + 1;
    looks = looks < MOST_LOOKS ? looks : MOST_LOOKS;
    uint32_t number = group_of(blaming, span);
    struct wait_group *group = &blaming->groups.items[number];
    group->ns += ns;
    for (uint64_t look = 0; look < looks; look++) {
        uint32_t meanwhile =
            sightings_nearest(seen, span->start_ns + share(length_ns, 2 * look + 1, 2 * looks),
                              span->start_ns, span->end_ns);
        if (!meanwhile)
            return;
        uint64_t part_ns = share(ns, look + 1, looks) - share(ns, look, looks);
        group->seen_ns += part_ns;
        group->sightings_lacking -= look == 0 && group->sightings_lacking;
        ARRAY_PUSH(&blaming->parts, (struct seen_part){number, meanwhile, part_ns});
    }
}

/* In a queue, each holder in turn is to blame. The timelines have all the turns of a long wait. */
static void add_turns(struct blaming *blaming, const struct sync_span *wait, uint64_t ns)
{
    const struct span *whole = &wait->span;
    struct span turn = *whole;
    const struct handover *next;
    while ((next = handovers_next(blaming->handovers, wait->lock, turn.start_ns)) &&
           next->ns < whole->end_ns) {
        if (turn.start_ns == whole->start_ns)
            turn.detail = (uint16_t)wait->first_holder;
        turn.end_ns = next->ns;
        add_span(blaming, &turn,
                 share(ns, turn.end_ns - turn.start_ns, whole->end_ns - whole->start_ns));
        turn = (struct span){next->ns, whole->end_ns, whole->what, next->slot, 0};
    }
    add_span(blaming, &turn,
             share(ns, turn.end_ns - turn.start_ns, whole->end_ns - whole->start_ns));
}

static void add_groups(const struct blaming *blaming)
{
    ARRAY_EACH (part, &blaming->parts) {
        const struct wait_group *group = &blaming->groups.items[part->group];
        add_wait(blaming, group->site, group->awaited, part->meanwhile,
                 group->sightings_lacking ? part->ns : share(group->ns, part->ns, group->seen_ns));
    }
    ARRAY_EACH (group, &blaming->groups)
        if (group->sightings_lacking)
            add_wait(blaming, group->site, group->awaited, 0, group->ns - group->seen_ns);
}

/* The span's own length if it is long, or else 0. */
static uint64_t long_ns(const struct image_owner *slot, const struct span *span)
{
    uint64_t length_ns = span->end_ns - span->start_ns;
    return length_ns >> slot->streams[STREAM_SYNC_TIMELINE].level ? length_ns : 0;
}

/* A record may have been copied in the middle of a wait, so the parts are held to the total. */
static uint64_t weight_ns(uint64_t total_ns, struct site_sample sample, uint64_t own_ns)
{
    if (!own_ns)
        return saturating_difference(total_ns, sample.long_ns) / sample.short_count;
    return sample.long_ns > total_ns ? share(total_ns, own_ns, sample.long_ns) : own_ns;
}

static void add_spans(struct blaming *blaming, size_t count, struct site_sample *samples)
{
    const struct image_owner *slot = blaming->translation->slot;
    const struct span *span;
    for (size_t i = 0; (span = image_item(slot, STREAM_SYNC_TIMELINE, i)); i++) {
        if (span->what >= count)
            continue;
        samples[span->what].long_ns += long_ns(slot, span);
        samples[span->what].short_count += !long_ns(slot, span);
    }
    const struct sync_span *wait;
    for (size_t i = 0; (wait = image_item(slot, STREAM_SYNC_TIMELINE, i)); i++) {
        uint32_t site = wait->span.what;
        if (site >= count || !blaming->sites[site].ns)
            continue;
        uint64_t own_ns = long_ns(slot, &wait->span);
        uint64_t ns = weight_ns(blaming->sites[site].ns, samples[site], own_ns);
        if (wait->lock && own_ns)
            add_turns(blaming, wait, ns);
        else
            add_span(blaming, &wait->span, ns);
    }
}

void wait_blame_add(const struct translation *translation, const handovers *handovers,
                    const struct blamed_site *sites, size_t count)
{
    struct blaming blaming = {.translation = translation, .handovers = handovers, .sites = sites};
    struct site_sample *samples = alloc_zeroed(count, sizeof *samples);
    for (size_t i = 0; i < count; i++)
        samples[i].long_ns = sites[i].open.end_ns - sites[i].open.start_ns;
    add_spans(&blaming, count, samples);
    for (size_t i = 0; i < count; i++) {
        uint64_t open_ns = sites[i].open.end_ns - sites[i].open.start_ns;
        if (open_ns)
            add_span(&blaming, &sites[i].open, weight_ns(sites[i].ns, samples[i], open_ns));
        if (!samples[i].short_count)
            add_wait(&blaming, i, NO_THREAD, 0,
                     saturating_difference(sites[i].ns, samples[i].long_ns));
    }
    add_groups(&blaming);
    free(samples);
    pair_numbering_free(&blaming.group_keys);
    free(blaming.groups.items);
    free(blaming.parts.items);
}
