/* A tally of which forked copies of this process each make a part. */
#include "base/forked.h"
#include "profile/tally.h"

/* Each part has a table of its own. */
enum { MOST_CELLS = 1 << 20 };

struct part {
    const struct selection *selection;
    size_t key_count, column_count;
    tally_visitor *visit;
    const void *view;
};

/* The spreads, and a last byte that tells of damage. */
static void write_part(FILE *out, const void *subject)
{
    const struct part *part = subject;
    struct tally tally;
    tally_run(&tally, part->selection, part->key_count, part->column_count, part->visit,
              part->view);
    fwrite(tally.spreads, sizeof *tally.spreads, part->key_count * part->column_count, out);
    fputc(part->selection->profile->costs_damaged, out);
    tally_free(&tally);
}

static void join(struct spread *spread, const struct spread *of_later_ranks)
{
    if (of_later_ranks->ranks_with &&
        (!spread->ranks_with || of_later_ranks->least < spread->least)) {
        spread->least = of_later_ranks->least;
        spread->least_rank = of_later_ranks->least_rank;
    }
    if (of_later_ranks->max > spread->max) {
        spread->max = of_later_ranks->max;
        spread->max_rank = of_later_ranks->max_rank;
    }
    spread->min = of_later_ranks->min < spread->min ? of_later_ranks->min : spread->min;
    spread->sum += of_later_ranks->sum;
    spread->ranks_with += of_later_ranks->ranks_with;
}

void tally_run_shared(struct tally *tally, const struct selection *selection, size_t key_count,
                      size_t column_count, tally_visitor *visit, const void *view)
{
    struct selection stretches[SELECTION_PART_LIMIT] = {*selection};
    struct part parts[SELECTION_PART_LIMIT];
    struct forked copies[SELECTION_PART_LIMIT];
    size_t cells = key_count * column_count;
    size_t count =
        selection->summed_costs || cells > MOST_CELLS ? 1 : selection_split(selection, stretches);
    for (size_t i = 1; i < count; i++) {
        parts[i] = (struct part){&stretches[i], key_count, column_count, visit, view};
        copies[i] = forked_start(write_part, &parts[i]);
    }
    tally_run(tally, &stretches[0], key_count, column_count, visit, view);
    tally->rank_count = selection->processes.count;
    for (size_t i = 1; i < count; i++) {
        size_t bytes;
        struct spread *spreads = forked_finish(&copies[i], &bytes);
        for (size_t cell = 0; cell < cells; cell++)
            join(&tally->spreads[cell], &spreads[cell]);
        selection->profile->costs_damaged |= ((const char *)spreads)[bytes - 1] != 0;
        free(spreads);
    }
}
