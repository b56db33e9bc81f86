/* The answer, in a few sentences: what changed, by how much, and why. */
#include <math.h>

#include "base/alloc.h"
#include "compare/amount.h"
#include "compare/blame.h"
#include "views/starvation.h"

/* Takes over `sentence`. */
static void say(struct study *study, char *sentence)
{
    json_array_append_new(json_object_get(study->result, "lead"), json_from_text(sentence));
    free(sentence);
}

static char *describe_size(const struct study *study, const struct change *change)
{
    enum unit unit = study_quantity(study, change->quantity)->unit;
    bool has_margin = study_has_repeats(study) && change->difference.standard_error > 0;
    char *margin =
        has_margin
            ? alloc_format(" +/- %s", amount(difference_margin(change->difference), unit).text)
            : alloc_text("");
    double base = change->means[BASE], delta = change->difference.value;
    char *percent = base > 0 && delta != 0 ? alloc_format(", %c%s", delta < 0 ? '-' : '+',
                                                          amount_percent(100 * delta / base).text)
                                           : alloc_text("");
    char *text = alloc_format("%s to %s (%s%s%s)", amount(base, unit).text,
                              amount(change->means[NEW], unit).text,
                              amount_signed(delta, unit).text, margin, percent);
    free(margin);
    free(percent);
    return text;
}

static double wait_moved(const struct study *study, size_t rank, double sign)
{
    return sign *
           (study->rank_waits[NEW].items[rank].mean_s - study->rank_waits[BASE].items[rank].mean_s);
}

/* Such as "rank 1 waits less for rank 0 (2.10 s to 0.05 s)". */
static char *describe_waiters(const struct study *study, const struct change *total, double sign)
{
    const char *way = sign < 0 ? "less" : "longer";
    size_t count = study->rank_waits[BASE].count, most = 0, alike = 0;
    if (count == 1 || count != study->rank_waits[NEW].count)
        return alloc_format("%s wait %s (%s to %s%s)", study_has_ranks(study) ? "ranks" : "threads",
                            way, amount(total->means[BASE], UNIT_SECONDS).text,
                            amount(total->means[NEW], UNIT_SECONDS).text,
                            study_has_ranks(study) ? " a rank" : " in all");
    for (size_t rank = 0; rank < count; rank++)
        most = wait_moved(study, rank, sign) > wait_moved(study, most, sign) ? rank : most;
    for (size_t rank = 0; rank < count; rank++)
        alike += rank != most && 2 * wait_moved(study, rank, sign) > wait_moved(study, most, sign);
    int late = study->rank_waits[sign < 0 ? BASE : NEW].items[most].for_rank;
    char *whom =
        late >= 0 && (size_t)late != most ? alloc_format(" for rank %d", late) : alloc_text("");
    char *others =
        alike ? alloc_format(", as do%s %zu more", alike == 1 ? "es" : "", alike) : alloc_text("");
    char *text =
        alloc_format("rank %zu waits %s%s (%s to %s)%s", most, way, whom,
                     amount(study->rank_waits[BASE].items[most].mean_s, UNIT_SECONDS).text,
                     amount(study->rank_waits[NEW].items[most].mean_s, UNIT_SECONDS).text, others);
    free(whom);
    free(others);
    return text;
}

static char *describe_cause(const struct study *study, const struct change *total, double sign)
{
    size_t quantity = total->quantity;
    bool in_calls = quantity == Q_WAIT || quantity == Q_COMMUNICATION;
    struct mover mover =
        change_largest(study, in_calls ? &study->waits : &study->functions, quantity, sign);
    char *what = quantity == Q_WAIT
                     ? describe_waiters(study, total, sign)
                     : alloc_format("there is %s %s (%s%s)", sign < 0 ? "less" : "more",
                                    study_quantity(study, quantity)->label,
                                    amount_signed(total->difference.value, UNIT_SECONDS).text,
                                    study_has_ranks(study) ? " a rank" : "");
    if (!mover.change.changed)
        return what;
    bool is_most = 2 * fabs(mover.change.difference.value) > fabs(total->difference.value);
    char *text = alloc_format("%s, %s in %s", what, is_most ? "mostly" : "above all", mover.name);
    free(what);
    return text;
}

/* The work of one rank is a small part of the mean, but all others wait for it. And a better
 * balance can leave every rank waiting a little, and the mean as it was. */
static double weight_of(const struct study *study, const struct change *part, double sign)
{
    double moved = sign * part->difference.value;
    moved = part->changed ? moved : 0;
    if (part->quantity == Q_WORK)
        return moved * fmax(1.5, (double)study_first_run(study, NEW)->ranks / 2);
    struct change most = change_of_row(study, &study->totals, 0, Q_MOST_WAIT, 1);
    bool same_ranks = study->rank_waits[BASE].count == study->rank_waits[NEW].count;
    return part->quantity == Q_WAIT && most.changed && same_ranks
               ? fmax(moved, sign * most.difference.value / 2)
               : moved;
}

/* Sets up to two, the larger first, and returns their number. */
static size_t find_causes(const struct study *study, double delta_s, struct change *causes)
{
    static const size_t parts[] = {Q_WORK, Q_WAIT, Q_COMMUNICATION, Q_OFF_CPU};
    double weights[] = {fabs(delta_s) / 4, fabs(delta_s) / 4};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct change part = change_of_row(study, &study->totals, 0, parts[i], 1);
        double weight = weight_of(study, &part, copysign(1, delta_s));
        if (weight <= weights[1])
            continue;
        size_t place = weight > weights[0] ? 0 : 1;
        causes[1] = causes[0];
        weights[1] = weights[0];
        causes[place] = part;
        weights[place] = weight;
        count += count < 2;
    }
    return count;
}

/* With another number of ranks or threads, the same work is another amount for each. */
static bool explain_sharing(struct study *study, double sign)
{
    const struct studied_run *base = study_first_run(study, BASE),
                             *new = study_first_run(study, NEW);
    size_t before = base->ranks * (size_t)base->threads, after = new->ranks *(size_t) new->threads;
    struct change work = change_of_total(study, Q_WORK);
    if (!study_compares(study, Q_WORK) || !before || !after || before == after)
        return false;
    say(study,
        alloc_format("The work is %s %zu %s%s instead of %zu; in sum it went from %s to %s.",
                     after == 1 ? "done by" : "shared among", after,
                     base->threads == 1 && new->threads == 1 ? "rank" : "thread", plural(after),
                     before, amount(work.means[BASE] * (double)base->ranks, UNIT_SECONDS).text,
                     amount(work.means[NEW] * (double)new->ranks, UNIT_SECONDS).text));
    return (after > before) == (sign < 0);
}

static void name_routine(struct study *study, const struct change *judged)
{
    struct mover mover = blame_find(study, judged);
    bool is_likely = blame_is_fair(study, judged, &mover) &&
                     2 * fabs(mover.change.difference.value) > fabs(judged->difference.value);
    if (!(mover.change.changed || is_likely) || mover.name == study->request->region)
        return;
    char *who = blame_describe(study, &mover);
    say(study, alloc_format("The largest change is in %s%s.", who,
                            mover.change.changed ? "" : ", but noise alone could cause that"));
    free(who);
}

static void explain_time(struct study *study, const struct change *wall)
{
    double sign = copysign(1, wall->difference.value);
    if (explain_sharing(study, sign))
        return;
    double starved_s = blame_starved_s(study, wall);
    if (starved_s != 0)
        say(study,
            alloc_format("Of the change, %s is time without a free core: the %s side ran on a "
                         "busier machine, or had too few cores.",
                         amount(fabs(starved_s), UNIT_SECONDS).text,
                         side_name(sign > 0 ? NEW : BASE)));
    struct change causes[2] = {0};
    size_t count = find_causes(study, wall->difference.value, causes);
    for (size_t i = 0; i < count; i++) {
        char *cause = describe_cause(study, &causes[i], sign);
        say(study, alloc_format(i || starved_s != 0 ? "Also, %s." : "That is because %s.", cause));
        free(cause);
    }
    if (!count || causes[0].quantity == Q_WAIT)
        name_routine(study, wall);
    double unseen_s = blame_unseen_s(study, wall);
    if (unseen_s != 0 && starved_s == 0)
        say(study, alloc_format("Of the change, %s is in no routine: it is in brief waits, or for "
                                "want of a free core, as on a busy machine.",
                                amount(fabs(unseen_s), UNIT_SECONDS).text));
}

static void describe_answer(struct study *study, const struct change *judged)
{
    char *size = describe_size(study, judged), *subject = blame_subject(study);
    bool is_wall = study_quantity(study, study->judged)->basis == BASIS_WALL;
    bool fell = judged->difference.value < 0;
    if (!judged->changed)
        say(study, alloc_format("No %schange in the %s: %s.",
                                judged->difference.value != 0 ? "clear " : "", subject, size));
    else if (is_wall)
        say(study,
            alloc_format("The run got %s: %s %s.", fell ? "faster" : "slower", subject, size));
    else
        say(study, alloc_format("The %s %s: %s.", subject, fell ? "fell" : "rose", size));
    if (judged->changed && is_wall)
        explain_time(study, judged);
    else if (judged->changed)
        name_routine(study, judged);
    if (judged->changed && is_wall && json_array_size(json_object_get(study->result, "lead")) == 1)
        say(study, alloc_text("No one routine stands out from the noise."));
    free(size);
    free(subject);
}

/* The caller frees it. */
static char *describe_starvation(const struct study *study)
{
    double most = 0;
    const char *name = NULL;
    ARRAY_EACH (run, &study->runs)
        if (starvation_is_notable(run->starved_s, run->wall_s) &&
            run->starved_s > most * run->wall_s && run->wall_s > 0) {
            most = run->starved_s / run->wall_s;
            name = run->name;
        }
    return name ? alloc_format(" Cores were oversubscribed or busy, which distorts times: in %s, "
                               "threads waited for one %.0f%% of the time.",
                               name, 100 * most)
                : alloc_text("");
}

static void describe_noise(struct study *study)
{
    size_t bases = study->run_counts[BASE], news = study->run_counts[NEW];
    bool exact = study->judged >= Q_FIRST_COUNTER &&
                 study_quantity(study, study->judged)->precision == PRECISION_EXACT;
    char *text =
        study_has_repeats(study)
            ? alloc_format(
                  "Means of %zu base and %zu new run%s; +/- is a 95%% confidence interval.%s",
                  bases, news, plural(news),
                  bases == 1 || news == 1 ? " The single run is taken to vary as the others do."
                                          : "")
        : exact
            ? alloc_text("One run a side. The events were counted exactly, with no sampling error.")
            : alloc_text("One run a side, so run-to-run noise is unknown: +/- is only the "
                         "sampling error. Give several runs a side to measure the noise.");
    char *starvation = describe_starvation(study), *whole = alloc_format("%s%s", text, starvation);
    json_object_set_new(
        study->result, "noise",
        json_pack("{sb so}", "known", study_has_repeats(study), "text", json_from_text(whole)));
    free(whole);
    free(starvation);
    free(text);
}

void lead_describe(struct study *study)
{
    struct change judged = change_judged(study);
    char *obstacle = survey_find_obstacle(study);
    if (obstacle)
        say(study, alloc_format("No verdict: %s. The figures below are not those of whole runs.",
                                obstacle));
    else
        describe_answer(study, &judged);
    row_set_text(study->result, "verdict",
                 obstacle                      ? "unknown"
                 : !judged.changed             ? "same"
                 : judged.difference.value < 0 ? "better"
                                               : "worse");
    json_t *described = change_describe_fully(study, &judged);
    row_set_text(described, "region", study->request->region);
    json_object_set_new(study->result, "judged", described);
    describe_noise(study);
    free(obstacle);
}
