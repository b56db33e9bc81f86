/* A tally of which forked copies of this process each make a part. */
#include "profile/tally_shared.h"

#include "base/alloc.h"
#include "base/forked.h"

/* Each part has a table of its own. */
enum { MOST_CELLS = 1 << 20 };

struct part {
    const struct selection *selection;
    size_t key_count, column_count;
    tally_visitor *visit;
    struct rank_notes notes;
    const void *view;
    uint64_t *numbers; /* of the rank at hand */
    FILE *out;         /* for them, or NULL if they are taken at once */
};

static void visit_cost(struct tally *tally, const struct cost *cost, const void *subject)
{
    const struct part *part = subject;
    part->visit(tally, cost, part->view);
}

static void note_rank(const struct tally *tally, const struct profile_process *process,
                      const void *subject)
{
    const struct part *part = subject;
    part->notes.note(tally, part->numbers, part->view);
    if (part->out)
        fwrite(part->numbers, sizeof *part->numbers, part->notes.count, part->out);
    else
        part->notes.take(process, part->numbers, part->view);
}

static void run_part(struct tally *tally, struct part part, FILE *out)
{
    part.numbers = alloc_zeroed(part.notes.count, sizeof *part.numbers);
    part.out = out;
    tally_run_by_rank(tally, part.selection, part.key_count, part.column_count, visit_cost,
                      part.notes.count ? note_rank : NULL, &part);
    free(part.numbers);
}

/* The ranks' notes, the spreads, and a last byte that tells of damage. */
static void write_part(FILE *out, const void *subject)
{
    const struct part *part = subject;
    struct tally tally;
    run_part(&tally, *part, out);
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
    tally_run_shared_by_rank(tally, selection, key_count, column_count, visit,
                             (struct rank_notes){0}, view);
}

void tally_run_shared_by_rank(struct tally *tally, const struct selection *selection,
                              size_t key_count, size_t column_count, tally_visitor *visit,
                              struct rank_notes notes, const void *view)
{
    struct selection stretches[SELECTION_PART_LIMIT] = {*selection};
    struct part parts[SELECTION_PART_LIMIT];
    struct forked copies[SELECTION_PART_LIMIT];
    size_t cells = key_count * column_count;
    size_t count =
        selection->summed_costs || cells > MOST_CELLS ? 1 : selection_split(selection, stretches);
    for (size_t i = 0; i < count; i++)
        parts[i] =
            (struct part){&stretches[i], key_count, column_count, visit, notes, view, NULL, NULL};
    for (size_t i = 1; i < count; i++)
        copies[i] = forked_start(write_part, &parts[i]);
    run_part(tally, parts[0], NULL);
    tally->rank_count = selection->processes.count;
    for (size_t i = 1; i < count; i++) {
        size_t bytes;
        uint64_t *result = forked_finish(&copies[i], &bytes), *numbers = result;
        for (size_t at = 0; notes.count && at < stretches[i].processes.count; at++) {
            notes.take(stretches[i].processes.items[at], numbers, view);
            numbers += notes.count;
        }
        const struct spread *spreads = (const void *)numbers;
        for (size_t cell = 0; cell < cells; cell++)
            join(&tally->spreads[cell], &spreads[cell]);
        selection->profile->costs_damaged |= ((const char *)result)[bytes - 1] != 0;
        free(result);
    }
}
