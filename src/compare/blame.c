#include "compare/blame.h"

#include <math.h>

#include "base/alloc.h"
#include "compare/amount.h"

#define LEAST_FAIR_SHARE 0.2

static double size_of(struct mover mover)
{
    return fabs(mover.change.difference.value);
}

/* One routine's extra work makes other ranks wait and other threads sleep, by as much or more. So
 * causes come before their effects, and are passed over only if they explain too little. */
static struct mover blame_for_time(const struct study *study, double delta_s)
{
    const struct {
        const struct ledger *ledger;
        size_t quantity;
    } suspects[] = {{&study->functions, study_has_ranks(study) ? Q_MOST_WORK : Q_WORK},
                    {&study->functions, Q_OFF_CPU},
                    {&study->waits, Q_COMMUNICATION},
                    {&study->functions, Q_CAUSED_WAIT},
                    {&study->waits, Q_WAIT},
                    {&study->regions, Q_REGION_SELF}};
    struct mover best = {0};
    for (size_t i = 0; i < COUNT_OF(suspects); i++) {
        bool is_effect =
            suspects[i].quantity != Q_OFF_CPU && suspects[i].quantity != Q_COMMUNICATION;
        if (is_effect && best.change.changed && size_of(best) > fabs(delta_s) / 10)
            break;
        struct mover mover =
            change_largest(study, suspects[i].ledger, suspects[i].quantity, copysign(1, delta_s));
        if (size_of(mover) > 1.5 * size_of(best))
            best = mover;
    }
    return best;
}

struct mover blame_find(const struct study *study, const struct change *judged)
{
    double delta = judged->difference.value, sign = copysign(1, delta);
    size_t quantity = judged->quantity;
    if (study->judged_region != NONE && quantity == Q_REGION_TOTAL) {
        struct mover routine = change_largest(study, &study->inside, Q_TIME, sign);
        return routine.change.changed ? routine
                                      : change_largest(study, &study->inside, Q_REGION_SELF, sign);
    }
    if (study->judged_region != NONE && (quantity == Q_REGION_SELF || quantity == Q_REGION_CALLS))
        return (struct mover){study->request->region, *judged};
    if (study->judged_region != NONE)
        return change_largest(study, &study->inside, quantity, sign);
    switch (quantity) {
    case Q_WALL:
    case Q_COMMAND:
    case Q_CPU:
        return blame_for_time(study, delta);
    case Q_MEMORY:
        return change_largest(study, &study->functions, Q_HEAP_PEAK, sign);
    case Q_REGION_SELF:
    case Q_REGION_CALLS:
        return change_largest(study, &study->regions, quantity, sign);
    case Q_MOST_WAIT:
        return change_largest(study, &study->waits, Q_WAIT, sign);
    case Q_WAIT:
    case Q_COMMUNICATION:
    case Q_MPI_CALLS:
    case Q_MPI_BYTES:
        return change_largest(study, &study->waits, quantity, sign);
    default:
        return change_largest(study, &study->functions, quantity, sign);
    }
}

double blame_unseen_s(const struct study *study, const struct change *judged)
{
    static const size_t parts[] = {Q_WORK, Q_WAIT, Q_COMMUNICATION, Q_OFF_CPU};
    double delta_s = judged->difference.value, rest_s = delta_s, variance = 0;
    ARRAY_EACH (run, &study->runs)
        if (run->threads > 1 || run->paused)
            return 0; /* the parts then do not add up to the wall time */
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (judged->quantity != Q_WALL || !study_compares(study, parts[i]))
            return 0;
        struct difference part = change_of_total(study, parts[i]).difference;
        rest_s -= part.value;
        variance += part.standard_error * part.standard_error;
    }
    return copysign(1, delta_s) * rest_s > fmax(fabs(delta_s) / 3, 3 * sqrt(variance)) ? rest_s : 0;
}

double blame_starved_s(const struct study *study, const struct change *judged)
{
    double starved_s[SIDE_COUNT] = {0}, running_s[SIDE_COUNT] = {0};
    ARRAY_EACH (run, &study->runs) {
        double count = (double)study->run_counts[run->side];
        starved_s[run->side] += run->starved_s / count;
        running_s[run->side] += (run->wall_s - run->starved_s) / count;
    }
    if (judged->quantity != Q_WALL || study->mixes_tools || running_s[BASE] <= 0 ||
        running_s[NEW] <= 0)
        return 0;
    /* On an equally busy machine, a longer run is without a core for longer. */
    double moved_s = (starved_s[NEW] / running_s[NEW] - starved_s[BASE] / running_s[BASE]) *
                     fmin(running_s[BASE], running_s[NEW]);
    double delta_s = judged->difference.value;
    return copysign(1, delta_s) * moved_s > fabs(delta_s) / 3
               ? copysign(fmin(fabs(moved_s), fabs(delta_s)), delta_s)
               : 0;
}

bool blame_is_fair(const struct study *study, const struct change *judged,
                   const struct mover *mover)
{
    if (!mover->name)
        return false;
    if (!mover->change.changed && (study->is_script || blame_unseen_s(study, judged) != 0 ||
                                   blame_starved_s(study, judged) != 0))
        return false;
    if (judged->quantity != Q_WALL && judged->quantity != Q_COMMAND)
        return true;
    /* All of a mean may be on one rank, for which the others wait. */
    double ranks = study_quantity(study, mover->change.quantity)->basis == BASIS_MEAN
                       ? (double)study_first_run(study, NEW)->ranks
                       : 1;
    double rest_s = fabs(judged->difference.value - blame_starved_s(study, judged));
    return size_of(*mover) * ranks > LEAST_FAIR_SHARE * rest_s;
}

char *blame_describe(const struct study *study, const struct mover *mover)
{
    const struct quantity *quantity = study_quantity(study, mover->change.quantity);
    return alloc_format("%s (%s: %s to %s%s)", mover->name, quantity->label,
                        amount(mover->change.means[BASE], quantity->unit).text,
                        amount(mover->change.means[NEW], quantity->unit).text,
                        quantity->basis == BASIS_MEAN && study_has_ranks(study) ? " a rank" : "");
}

char *blame_subject(const struct study *study)
{
    const char *label = study->judged == Q_REGION_SELF && study->request->region ? "self time"
                        : study->judged == Q_REGION_CALLS && study->request->region
                            ? "calls"
                            : study_quantity(study, study->judged)->label;
    const struct quantity *quantity = study_quantity(study, study->judged);
    const char *number = quantity->unit == UNIT_SECONDS || quantity->basis != BASIS_SUM ? ""
                         : quantity->unit == UNIT_BYTES ? "total of "
                                                        : "count of ";
    return study->request->region
               ? alloc_format("%s%s of region %s", number, label, study->request->region)
               : alloc_format("%s%s", number, label);
}
