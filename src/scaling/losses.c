#include "scaling/losses.h"

#include <math.h>
#include <sys/param.h>

#define LEAST_SHARE_OF_WALL 0.001

double loss_in_all(const struct series *series, const struct measures *measures)
{
    return measures->time.wall_s * (1 - series_efficiency(series, measures));
}

double loss_by_starving(const struct series *series, const struct measures *measures)
{
    return measures->time.starved_s -
           series->sizes.items->mean.time.starved_s * series_ideal_share(series, measures);
}

bool losses_are_divided(const struct series *series, const struct measures *measures)
{
    return measures->time.is_divided && series->sizes.items->mean.time.is_divided;
}

double loss_of_part(const struct series *series, const struct measures *measures,
                    enum time_part part)
{
    return measures->time.parts_s[part] -
           series->sizes.items->mean.time.parts_s[part] * series_ideal_share(series, measures);
}

static bool has_routines(const struct measures *measures, enum routine_kind kind)
{
    ARRAY_EACH (time, &measures->routines[kind])
        if (time->work_s + time->wait_s > 0)
            return true;
    return false;
}

static json_t *times_at_each_size(const struct series *series, enum routine_kind kind, size_t name)
{
    json_t *times = json_array();
    ARRAY_EACH (size, &series->sizes) {
        const struct routine_time *time = &size->mean.routines[kind].items[name];
        json_array_append_new(times, has_routines(&size->mean, kind)
                                         ? json_real(time->work_s + time->wait_s)
                                         : json_null());
    }
    return times;
}

json_t *losses_by_routine(const struct series *series, const struct measures *measures,
                          enum routine_kind kind)
{
    const struct measures *base = &series->sizes.items->mean;
    double share = series_ideal_share(series, measures);
    bool knows_waits = losses_are_divided(series, measures);
    json_t *rows = json_array();
    if (!has_routines(base, kind) || !has_routines(measures, kind))
        return rows;
    for (size_t name = 0; name < series->names[kind].texts.count; name++) {
        const struct routine_time *was = &base->routines[kind].items[name],
                                  *is = &measures->routines[kind].items[name];
        double work_s = is->work_s - was->work_s * share, wait_s = is->wait_s - was->wait_s * share;
        double uneven_s = is->uneven_s - was->uneven_s * share;
        if (fabs(work_s) + fabs(wait_s) + fabs(uneven_s) <
            LEAST_SHARE_OF_WALL * measures->time.wall_s)
            continue;
        json_t *row = table_add_row(rows);
        row_set_text(row, "name", series->names[kind].texts.items[name]);
        row_set_ratio_if(row, "lost_s", true, work_s + wait_s, 1);
        row_set_ratio_if(row, "work_s", knows_waits, work_s, 1);
        row_set_ratio_if(row, "wait_s", knows_waits, wait_s, 1);
        row_set_ratio_if(row, "uneven_s", true, uneven_s, 1);
        row_set_ratio_if(row, "harm_s", true, work_s + MAX(wait_s, uneven_s), 1);
        json_object_set_new(row, "times_s", times_at_each_size(series, kind, name));
    }
    rows_sort(rows, "harm_s");
    return rows;
}

const struct series_size *losses_telling_size(const struct series *series)
{
    const struct series_size *base = series->sizes.items, *largest = base + series->sizes.count - 1;
    for (const struct series_size *size = largest;
         measures_cores(&size->mean) > measures_cores(&base->mean); size--)
        if (!size->is_unsound && !measures_are_starved(&size->mean))
            return size;
    return largest;
}
