/* Sums of costs over ranks. Each core adds up a stretch of the ranks, and sums of sums follow. */
#include "profile/cost_sums.h"

#include "base/forked.h"
#include "profile/tally.h"

void cost_summing_add(struct cost_summing *summing, const struct cost *cost)
{
    if (cost->metric >= summing->places.count)
        ARRAY_EXTEND(&summing->places, (size_t)cost->metric + 1);
    sum_places *places = &summing->places.items[cost->metric];
    if (cost->context >= places->count)
        ARRAY_EXTEND(places, (size_t)cost->context + 1);
    uint32_t *place = &places->items[cost->context];
    if (!*place) {
        ARRAY_PUSH(&summing->sums, (struct cost){.context = cost->context, .metric = cost->metric});
        *place = (uint32_t)summing->sums.count;
    }
    summing->sums.items[*place - 1].value += cost->value;
}

static void visit(struct tally *tally, const struct cost *cost, const void *summing)
{
    (void)tally;
    cost_summing_add(*(struct cost_summing *const *)summing, cost);
}

static struct cost_summing begin_with(const struct selection *part)
{
    struct cost_summing summing = {0};
    struct tally tally;
    tally_run(&tally, part, 0, 0, visit, &(struct cost_summing *){&summing});
    tally_free(&tally);
    return summing;
}

cost_list cost_summing_finish(struct cost_summing *summing)
{
    ARRAY_EACH (places, &summing->places)
        free(places->items);
    free(summing->places.items);
    cost_list sums = summing->sums;
    *summing = (struct cost_summing){0};
    return sums;
}

static void write_sums(FILE *out, const void *part)
{
    struct cost_summing summing = begin_with(part);
    cost_list sums = cost_summing_finish(&summing);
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
    struct cost_summing summing = begin_with(&parts[0]);
    for (size_t i = 1; i < part_count; i++) {
        size_t bytes;
        struct cost *sums = forked_finish(&copies[i], &bytes);
        for (size_t at = 0; at < bytes / sizeof *sums; at++)
            cost_summing_add(&summing, &sums[at]);
        free(sums);
    }
    return cost_summing_finish(&summing);
}
