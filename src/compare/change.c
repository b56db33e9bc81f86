#include "compare/change.h"

#include <math.h>

/* A smaller change of a figure that varies is not worth a word: as a share of the figure, with
 * repeated runs and without; as a share of the whole run; and in seconds or bytes. */
#define LEAST_SHARE 0.01
#define LEAST_SHARE_UNREPEATED 0.05
#define LEAST_SHARE_OF_RUN 0.005
static const double least_amounts[] = {[UNIT_SECONDS] = 1e-3, [UNIT_BYTES] = 1e6, [UNIT_COUNT] = 1};

/* How much a routine may seem to change when only its name does. */
#define RENAMED_SHARE 0.1

/* Resident memory depends on where pages happen to be mapped. */
#define MEMORY_ERROR_BYTES 1e5

static double known_variance(const struct study *study, enum side side, size_t id, double mean)
{
    const struct quantity *quantity = study_quantity(study, id);
    const struct studied_run *runs = study_first_run(study, side);
    double step_s = 0;
    for (size_t i = 0; i < study->run_counts[side]; i++)
        step_s = fmax(step_s, runs[i].sample_s /
                                  (quantity->basis == BASIS_MEAN ? (double)runs[i].ranks : 1));
    if (quantity->precision == PRECISION_SAMPLED)
        return (mean + step_s) * step_s; /* Poisson; that no sample came does not prove a zero */
    if (id == Q_MEMORY)
        return MEMORY_ERROR_BYTES * MEMORY_ERROR_BYTES;
    return id == Q_WALL || id == Q_COMMAND || id == Q_CPU ? step_s * step_s : 0;
}

static struct change measure(const struct study *study, const struct ledger *ledger, uint32_t row,
                             size_t quantity)
{
    const double *values = ledger_values(ledger, row, quantity);
    struct change change = {.quantity = quantity};
    values = values ? values : study->zeros;
    for (enum side side = BASE; side < SIDE_COUNT; values += study->run_counts[side++]) {
        change.sides[side] = (struct observations){values, study->run_counts[side], 0};
        change.means[side] = observations_mean(change.sides[side]);
        change.sides[side].known_variance =
            known_variance(study, side, quantity, change.means[side]);
        /* A function that ran has calls, so without any it was not counted. */
        bool uncounted = quantity == Q_CALLS && change.means[side] == 0 &&
                         change_row_is_in(study, ledger, row, side);
        change.known[side] = study_holds(study, side, quantity) && !uncounted;
    }
    if (change.known[BASE] && change.known[NEW])
        change.difference = difference_of(change.sides[BASE], change.sides[NEW], 1);
    return change;
}

static double larger_mean(const struct study *study, const struct ledger *ledger, uint32_t row,
                          size_t quantity)
{
    const double *values = ledger_values(ledger, row, quantity);
    size_t bases = study->run_counts[BASE], news = study->run_counts[NEW];
    return values ? fmax(observations_mean((struct observations){values, bases, 0}),
                         observations_mean((struct observations){values + bases, news, 0}))
                  : 0;
}

static double least_that_matters(const struct study *study, size_t id)
{
    const struct quantity *quantity = study_quantity(study, id);
    if (quantity->precision == PRECISION_EXACT)
        return 0;
    size_t whole = quantity->unit != UNIT_SECONDS  ? id
                   : study_compares(study, Q_WALL) ? Q_WALL
                   : study_compares(study, Q_WORK) ? Q_WORK
                                                   : Q_REGION_SELF;
    return fmax(least_amounts[quantity->unit],
                LEAST_SHARE_OF_RUN * larger_mean(study, &study->totals, 0, whole));
}

static struct change judge(const struct study *study, struct change change, double least,
                           size_t test_count)
{
    if (study_quantity(study, change.quantity)->precision != PRECISION_EXACT)
        least = fmax(least, change.means[BASE] *
                                (study_has_repeats(study) ? LEAST_SHARE : LEAST_SHARE_UNREPEATED));
    change.changed =
        fabs(change.difference.value) > least && difference_is_real(change.difference, test_count);
    return change;
}

struct change change_of_row(const struct study *study, const struct ledger *ledger, uint32_t row,
                            size_t quantity, size_t test_count)
{
    return judge(study, measure(study, ledger, row, quantity), least_that_matters(study, quantity),
                 test_count);
}

struct change change_of_total(const struct study *study, size_t quantity)
{
    size_t test_count = 0;
    for (size_t other = 0; other < study->quantities.count && quantity != study->judged; other++)
        test_count += study_quantity(study, other)->precision != PRECISION_EXACT &&
                      ledger_values(&study->totals, 0, other);
    return change_of_row(study, &study->totals, 0, quantity, test_count);
}

struct change change_judged(const struct study *study)
{
    bool of_region = study->judged_region != NONE;
    struct change change =
        of_region
            ? judge(study, measure(study, &study->regions, study->judged_region, study->judged), 0,
                    1)
            : change_of_total(study, study->judged);
    change.changed |= row_text_is(json_object_get(study->result, "gate"), "status", "failed");
    return change;
}

size_t change_test_count(const struct study *study, const struct ledger *ledger, size_t quantity)
{
    double least = least_that_matters(study, quantity);
    size_t count = 0;
    for (uint32_t row = 0; row < ledger->rows.count; row++)
        count += larger_mean(study, ledger, row, quantity) > least;
    return count;
}

bool change_row_is_in(const struct study *study, const struct ledger *ledger, uint32_t row,
                      enum side side)
{
    for (size_t quantity = 0; quantity < study->quantities.count; quantity++) {
        const double *values = ledger_values(ledger, row, quantity);
        for (size_t run = 0; values && run < study->runs.count; run++)
            if (study->runs.items[run].side == side && values[run] != 0)
                return true;
    }
    return false;
}

/* Whether a row of one side alone has its like in a row of the other side alone. */
static bool seems_renamed(const struct study *study, const struct ledger *ledger, uint32_t row,
                          const struct change *change)
{
    enum side absent = change->difference.value > 0 ? BASE : NEW;
    if (change->means[absent] != 0 || change_row_is_in(study, ledger, row, absent))
        return false;
    for (uint32_t other = 0; other < ledger->rows.count; other++) {
        if (!ledger_values(ledger, other, change->quantity))
            continue;
        struct change like = measure(study, ledger, other, change->quantity);
        double share = study_quantity(study, change->quantity)->precision == PRECISION_EXACT
                           ? 0
                           : RENAMED_SHARE;
        if (fabs(like.difference.value + change->difference.value) <=
                share * fabs(change->difference.value) &&
            !change_row_is_in(study, ledger, other, absent == BASE ? NEW : BASE))
            return true;
    }
    return false;
}

struct mover change_largest(const struct study *study, const struct ledger *ledger, size_t quantity,
                            double sign)
{
    size_t test_count = change_test_count(study, ledger, quantity);
    struct mover best = {0};
    struct mover best_real = {0};
    for (uint32_t row = 0; row < ledger->rows.count; row++) {
        if (!ledger_values(ledger, row, quantity))
            continue;
        struct mover mover = {ledger_name(ledger, row),
                              change_of_row(study, ledger, row, quantity, test_count)};
        double moved = sign * mover.change.difference.value;
        bool is_best = moved > sign * best.change.difference.value;
        bool is_best_real =
            mover.change.changed && moved > sign * best_real.change.difference.value;
        if ((is_best || is_best_real) && seems_renamed(study, ledger, row, &mover.change))
            continue;
        best = is_best ? mover : best;
        best_real = is_best_real ? mover : best_real;
    }
    /* A small but steady change does not explain a large one. */
    return 2 * fabs(best_real.change.difference.value) > fabs(best.change.difference.value)
               ? best_real
               : best;
}

static json_t *number_if(bool known, double value, enum unit unit)
{
    if (!known)
        return json_null();
    return unit != UNIT_SECONDS && value == floor(value) && fabs(value) < 0x1p62
               ? json_integer((json_int_t)value)
               : json_real(value);
}

json_t *change_describe(const struct study *study, const struct change *change)
{
    const struct quantity *quantity = study_quantity(study, change->quantity);
    struct difference difference = change->difference;
    bool both = change->known[BASE] && change->known[NEW];
    bool has_margin = study_has_repeats(study) || quantity->precision != PRECISION_MEASURED;
    return json_pack(
        "{so so so so so sb}", "base",
        number_if(change->known[BASE], change->means[BASE], quantity->unit), "new",
        number_if(change->known[NEW], change->means[NEW], quantity->unit), "delta",
        number_if(both, difference.value, quantity->unit), "percent",
        both && change->means[BASE] > 0 ? json_real(100 * difference.value / change->means[BASE])
                                        : json_null(),
        "margin", number_if(both && has_margin, difference_margin(difference), quantity->unit),
        "changed", change->changed);
}

json_t *change_describe_fully(const struct study *study, const struct change *change)
{
    const struct quantity *quantity = study_quantity(study, change->quantity);
    json_t *row = json_object();
    row_set_text(row, "key", quantity->key);
    row_set_text(row, "label", quantity->label);
    row_set_text(row, "unit", unit_names[quantity->unit]);
    row_set_text(row, "basis", basis_names[quantity->basis]);
    json_object_update_new(row, change_describe(study, change));
    return row;
}
