/* Without debug information, a function that became inlined vanishes and its caller gains its time.
 * That is no change of either, so their work is compared as one. */
#include "base/alloc.h"
#include "compare/change.h"

/* Inlining may well make the code several times faster. */
#define LEAST_SHARE_REGAINED 0.25

struct guest {
    uint32_t host; /* the caller, on both sides, beneath which it spent most time */
    double time_s;
};

static bool is_only_in(const struct study *study, uint32_t function, enum side side)
{
    return change_row_is_in(study, &study->functions, function, side) &&
           !change_row_is_in(study, &study->functions, function, side == BASE ? NEW : BASE);
}

static uint32_t function_of(struct study *study, uint32_t path)
{
    return ledger_row(&study->functions, path_name(study, path));
}

static void find_hosts(struct study *study, enum side side, struct guest *guests)
{
    for (uint32_t path = 1; path < study->path_keys.keys.count; path++) {
        if (!ledger_values(&study->paths, path, Q_TIME))
            continue;
        double time_s = change_of_row(study, &study->paths, path, Q_TIME, 1).means[side];
        uint32_t host = path;
        while (host && path_kind(study, host) == PATH_CODE &&
               is_only_in(study, function_of(study, host), side))
            host = path_parent(study, host);
        if (!host || path_kind(study, host) != PATH_CODE)
            continue;
        for (uint32_t at = path; at != host; at = path_parent(study, at))
            if (time_s > guests[function_of(study, at)].time_s)
                guests[function_of(study, at)] = (struct guest){function_of(study, host), time_s};
    }
}

static void move_work(struct study *study, uint32_t guest, uint32_t host)
{
    static const size_t moved[] = {Q_WORK,      Q_MOST_WORK, Q_OFF_CPU,
                                   Q_ALLOCATED, Q_HEAP_PEAK, Q_IO_BYTES};
    for (size_t i = 0; i < COUNT_OF(moved); i++) {
        double *values = ledger_values(&study->functions, guest, moved[i]);
        for (size_t run = 0; values && run < study->runs.count; run++) {
            ledger_add(&study->functions, host, moved[i], run, values[run]);
            values[run] = 0;
        }
    }
    const char *name = ledger_name(&study->functions, host);
    if (!json_object_get(study->inlined, name))
        json_object_set_new_nocheck(study->inlined, name, json_array());
    json_array_append_new(json_object_get(study->inlined, name),
                          json_from_text(ledger_name(&study->functions, guest)));
}

static struct change work_of(const struct study *study, uint32_t function)
{
    return change_of_row(study, &study->functions, function, Q_WORK, 1);
}

static void fold_side(struct study *study, enum side side)
{
    size_t count = study->functions.rows.count;
    struct guest *guests = alloc_zeroed(count, sizeof *guests);
    double *lost_s = alloc_zeroed(count, sizeof *lost_s);
    bool *regained = alloc_zeroed(count, sizeof *regained);
    find_hosts(study, side, guests);
    for (uint32_t row = 0; row < count; row++)
        if (guests[row].time_s > 0 && work_of(study, row).changed)
            lost_s[guests[row].host] += work_of(study, row).means[side];
    for (uint32_t row = 0; row < count; row++) {
        struct change work = work_of(study, row);
        double gain_s = side == BASE ? work.difference.value : -work.difference.value;
        regained[row] = work.changed && gain_s > LEAST_SHARE_REGAINED * lost_s[row] &&
                        lost_s[row] > LEAST_SHARE_REGAINED * gain_s;
    }
    for (uint32_t row = 0; row < count; row++)
        if (guests[row].time_s > 0 && regained[guests[row].host] &&
            work_of(study, row).means[side] > 0)
            move_work(study, row, guests[row].host);
    free(guests);
    free(lost_s);
    free(regained);
}

static bool has_one_build(const struct study *study)
{
    const char *module;
    json_t *build;
    json_object_foreach (study->builds[BASE], module, build)
        if (!json_string_length(build) ||
            !json_equal(build, json_object_get(study->builds[NEW], module)))
            return false;
    return true;
}

void inlining_fold(struct study *study)
{
    if (has_one_build(study) || !study_compares(study, Q_WORK))
        return;
    fold_side(study, BASE);
    fold_side(study, NEW);
}
