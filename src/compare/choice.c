/* Which figure the lead and the gate are about. */
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "compare/change.h"

static size_t first_compared(const struct study *study, const size_t *wanted, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (study_compares(study, wanted[i]))
            return wanted[i];
    for (size_t counter = Q_FIRST_COUNTER; counter < study->quantities.count; counter++)
        if (study_compares(study, counter) && !strcmp(study_quantity(study, counter)->name, "Ir"))
            return counter;
    for (size_t counter = Q_FIRST_COUNTER; counter < study->quantities.count; counter++)
        if (study_compares(study, counter))
            return counter;
    return study_compares(study, Q_CALLS) ? Q_CALLS : NONE;
}

size_t choice_of_cost(const struct study *study)
{
    static const size_t costs[] = {Q_WORK, Q_REGION_SELF};
    return first_compared(study, costs, COUNT_OF(costs));
}

static size_t default_metric(const struct study *study)
{
    static const size_t times[] = {Q_COMMAND, Q_WALL, Q_CPU, Q_WORK, Q_REGION_SELF};
    if (study->request->region)
        return Q_REGION_TOTAL;
    /* Dr.Hook's wall time is a sum of regions, and lacks all that comes before and after them. */
    if (study->mixes_tools && study_compares(study, Q_REGION_SELF))
        return Q_REGION_SELF;
    return first_compared(study, times, COUNT_OF(times));
}

static bool is_named(const struct quantity *quantity, const char *name)
{
    return quantity->name && (!strcmp(quantity->name, name) || !strcmp(quantity->key, name));
}

static size_t find_metric(const struct study *study, const char *name)
{
    bool of_region = study->request->region;
    if (of_region && (is_named(&fixed_quantities[Q_WALL], name) || !strcmp(name, "total") ||
                      !strcmp(name, "total_s")))
        return Q_REGION_TOTAL;
    if (of_region && (!strcmp(name, "self") || !strcmp(name, "self_s")))
        return Q_REGION_SELF;
    if (!strcmp(name, "calls") &&
        (of_region || (!study_compares(study, Q_CALLS) && study_compares(study, Q_REGION_CALLS))))
        return Q_REGION_CALLS;
    for (size_t quantity = 0; quantity < study->quantities.count; quantity++)
        if (is_named(study_quantity(study, quantity), name))
            return quantity;
    return NONE;
}

/* Takes over `problem`. */
static bool refuse_metric(const struct study *study, char *problem)
{
    char *list = alloc_text("");
    for (size_t quantity = 0; quantity < study->quantities.count; quantity++) {
        const char *name = study_quantity(study, quantity)->name;
        if (!name || !study_compares(study, quantity))
            continue;
        char *longer = alloc_format("%s%s%s", list, *list ? ", " : "", name);
        free(list);
        list = longer;
    }
    if (*list)
        complain("%s; for these runs, --metric takes %s", problem, list);
    else
        complain("%s; record or import both sides in the same way", problem);
    free(list);
    free(problem);
    return false;
}

static bool find_region(struct study *study, const char *name)
{
    study->judged_region = ledger_row(&study->regions, name);
    const double *calls = ledger_values(&study->regions, study->judged_region, Q_REGION_CALLS);
    const double *times = ledger_values(&study->regions, study->judged_region, Q_REGION_TOTAL);
    for (size_t run = 0; run < study->runs.count; run++) {
        if ((calls && calls[run] > 0) || (times && times[run] > 0))
            continue;
        char *quoted = text_shell_quoted(study->runs.items[run].name);
        complain("%s has no region '%s'; hookline report %s --view regions lists those it has",
                 study->runs.items[run].name, name, quoted);
        free(quoted);
        return false;
    }
    return true;
}

bool choice_make(struct study *study)
{
    const char *metric = study->request->metric, *region = study->request->region;
    if (region && !find_region(study, region))
        return false;
    study->judged = metric ? find_metric(study, metric) : default_metric(study);
    if (study->judged == NONE)
        return refuse_metric(study, metric ? alloc_format("there is no metric '%s'", metric)
                                           : alloc_text("the two sides have no figure in common"));
    const char *label = study_quantity(study, study->judged)->label;
    for (enum side side = BASE; side < SIDE_COUNT; side++)
        if (!study_holds(study, side, study->judged))
            return refuse_metric(
                study, alloc_format("the %s side has not measured %s", side_name(side), label));
    if (region && (study->judged == Q_MEMORY || study->judged == Q_CPU ||
                   study->judged == Q_COMMAND || study->judged == Q_MOST_WAIT)) {
        complain("%s is not measured by region; leave --region out, or choose --metric %s", label,
                 study->judged == Q_MEMORY ? "heap" : "work");
        return false;
    }
    return true;
}
