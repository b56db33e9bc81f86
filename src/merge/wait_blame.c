#include "merge/wait_blame.h"

#include "arch/clock.h"
#include "base/alloc.h"

/* A shorter wait may well pass between two sightings. */
#define BRIEF_NS (25 * NS_PER_MS)

enum { MOST_LOOKS = 256, FEWEST_SEEN = 3 };

/* The timeline has every wait that is longer than the gap between its instants. The others that it
 * has stand for the rest of the site's time. */
struct site_sample {
    uint64_t long_ns, short_count;
};

/* The brief waits at one site for one thread. Those in which it was seen speak for all. */
struct brief_waits {
    uint64_t ns, seen_ns, seen_count;
};

struct brief_sighting {
    uint32_t group, meanwhile;
    uint64_t ns;
};

struct blaming {
    const struct translation *translation;
    const struct blamed_site *sites;
    struct pair_numbering group_keys; /* site and awaited slot */
    ARRAY(struct brief_waits) groups;
    ARRAY(struct brief_sighting) sightings;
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

static struct brief_waits *add_brief(struct blaming *blaming, const struct span *span, uint64_t ns)
{
    uint32_t group = pair_number(&blaming->group_keys, span->what, span->detail);
    ARRAY_EXTEND(&blaming->groups, (size_t)group + 1);
    blaming->groups.items[group].ns += ns;
    return &blaming->groups.items[group];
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
    struct brief_waits *group = length_ns < BRIEF_NS ? add_brief(blaming, span, ns) : NULL;
    for (uint64_t look = 0; look < looks; look++) {
        uint64_t part_ns = share(ns, look + 1, looks) - share(ns, look, looks);
        uint32_t meanwhile =
            sightings_nearest(seen, span->start_ns + share(length_ns, 2 * look + 1, 2 * looks),
                              span->start_ns, span->end_ns);
        if (!group) {
            add_wait(blaming, span->what, span->detail, meanwhile, part_ns);
        } else if (meanwhile) {
            group->seen_ns += part_ns;
            group->seen_count += look == 0;
            ARRAY_PUSH(&blaming->sightings,
                       (struct brief_sighting){(uint32_t)(group - blaming->groups.items), meanwhile,
                                               part_ns});
        }
    }
}

static void add_brief_waits(const struct blaming *blaming)
{
    const struct number_pair *keys = blaming->group_keys.keys.items;
    ARRAY_EACH (sighting, &blaming->sightings) {
        const struct brief_waits *group = &blaming->groups.items[sighting->group];
        add_wait(blaming, keys[sighting->group].first, (uint16_t)keys[sighting->group].second,
                 sighting->meanwhile,
                 group->seen_count < FEWEST_SEEN ? sighting->ns
                                                 : share(group->ns, sighting->ns, group->seen_ns));
    }
    for (size_t i = 0; i < blaming->groups.count; i++) {
        const struct brief_waits *group = &blaming->groups.items[i];
        if (group->seen_count < FEWEST_SEEN)
            add_wait(blaming, keys[i].first, (uint16_t)keys[i].second, 0,
                     group->ns - group->seen_ns);
    }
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
    for (size_t i = 0; (span = image_item(slot, STREAM_SYNC_TIMELINE, i)); i++)
        if (span->what < count && blaming->sites[span->what].ns)
            add_span(
                blaming, span,
                weight_ns(blaming->sites[span->what].ns, samples[span->what], long_ns(slot, span)));
}

void wait_blame_add(const struct translation *translation, const struct blamed_site *sites,
                    size_t count)
{
    struct blaming blaming = {.translation = translation, .sites = sites};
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
    add_brief_waits(&blaming);
    free(samples);
    pair_numbering_free(&blaming.group_keys);
    free(blaming.groups.items);
    free(blaming.sightings.items);
}
