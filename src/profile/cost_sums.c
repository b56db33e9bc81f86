/* Sums of costs over ranks. Each core adds up a stretch of the ranks, and sums of sums follow. */

#include "base/alloc.h"
#include "base/forked.h"
#include "profile/tally.h"

struct summing {
    size_t context_count;
    ARRAY(uint32_t *) places; /* by metric, then context: an index in `sums` plus one, or 0 */
    cost_list sums;
};

static void add_cost(struct summing *summing, const struct cost *cost)
{
    if (cost->metric >= summing->places.count)
        ARRAY_EXTEND(&summing->places, (size_t)cost->metric + 1);
    uint32_t **places = &summing->places.items[cost->metric];
    if (!*places)
        *places = alloc_zeroed(summing->context_count, sizeof **places);
    uint32_t *place = &(*places)[cost->context];
    if (!*place) {
        ARRAY_PUSH(&summing->sums, (struct cost){.context = cost->context, .metric = cost->metric});
        *place = (uint32_t)summing->sums.count;
    }
    summing->sums.items[*place - 1].value += cost->value;
}

static void visit(struct tally *tally, const struct cost *cost, const void *summing)
{
    (void)tally;
    add_cost(*(struct summing *const *)summing, cost);
}

static struct summing begin_with(const struct selection *part)
{
    struct summing summing = {.context_count = part->profile->contexts.count};
    struct tally tally;
    tally_run(&tally, part, 0, 0, visit, &(struct summing *){&summing});
    tally_free(&tally);
    return summing;
}

static cost_list finish(struct summing *summing)
{
    ARRAY_EACH (places, &summing->places)
        free(*places);
    free(summing->places.items);
    return summing->sums;
}

static void write_sums(FILE *out, const void *part)
{
    struct summing summing = begin_with(part);
    cost_list sums = finish(&summing);
    if (sums.count)
        fwrite(sums.items, sizeof *sums.items, sums.count, out);
    free(sums.items);
}

cost_list tally_sum_costs(const struct selection *selection)
{
    struct selection parts[SELECTION_PART_LIMIT];
    struct forked copies[SELECTION_PART_LIMIT];
    size_t part_count = selection_split(selection, parts);
    for (size_t i = 1; i < part_count; i++)
        copies[i] = forked_start(write_sums, &parts[i]);
    struct summing summing = begin_with(&parts[0]);
    for (size_t i = 1; i < part_count; i++) {
        size_t bytes;
        struct cost *sums = forked_finish(&copies[i], &bytes);
        for (size_t at = 0; at < bytes / sizeof *sums; at++)
            add_cost(&summing, &sums[at]);
        free(sums);
    }
    return finish(&summing);
}
