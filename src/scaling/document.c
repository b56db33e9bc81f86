#include "scaling/document.h"

#include "scaling/losses.h"
#include "scaling/verdict.h"
#include "scaling/warnings.h"

static void describe(json_t *row, const struct series *series, const struct measures *measures)
{
    const struct measures *base = &series->sizes.items->mean;
    const struct core_time *time = &measures->time;
    double efficiency = series_efficiency(series, measures);
    row_set_text(row, "size", series_size_name(series, measures).text);
    row_set_count(row, "cores", (uint64_t)measures_cores(measures));
    row_set_count(row, "ranks", (uint64_t)measures->ranks);
    row_set_count(row, "threads", (uint64_t)measures->threads);
    json_object_set_new(row, "wall_s", json_real(time->wall_s));
    row_set_ratio_if(row, "speedup", true, efficiency * (double)measures_cores(measures),
                     (double)measures_cores(base));
    json_object_set_new(row, "efficiency", json_real(efficiency));
    json_object_set_new(row, "lost_s", json_real(loss_in_all(series, measures)));
    core_time_describe(row, time);
    bool divided = losses_are_divided(series, measures);
    double ideal_s = base->time.parts_s[PART_COMPUTATION] * series_ideal_share(series, measures);
    row_set_ratio_if(row, "computation_scalability", divided, ideal_s,
                     time->parts_s[PART_COMPUTATION]);
    row_set_ratio_if(row, "global_efficiency", divided, ideal_s,
                     time->wall_s - time->parts_s[PART_START_AND_END]);
    json_object_set_new(row, "oversubscribed",
                        time->is_divided ? json_boolean(measures_are_starved(measures))
                                         : json_null());
}

static json_t *size_rows(const struct series *series)
{
    json_t *rows = json_array();
    ARRAY_EACH (size, &series->sizes) {
        json_t *row = table_add_row(rows);
        describe(row, series, &size->mean);
        row_set_count(row, "runs", size->run_count);
        json_object_set_new(row, "min_wall_s", json_real(size->fastest_s));
        json_object_set_new(row, "max_wall_s", json_real(size->slowest_s));
        json_object_set_new(row, "sound", json_boolean(!size->is_unsound));
        json_object_set_new(row, "causes", verdict_causes(series, &size->mean));
    }
    return rows;
}

static json_t *run_rows(const struct series *series)
{
    json_t *rows = json_array();
    ARRAY_EACH (run, &series->runs) {
        json_t *row = table_add_row(rows);
        json_object_update(row, run->facts);
        describe(row, series, &run->measures);
        json_object_set_new(row, "failed", json_boolean(run->failed));
        json_object_set_new(row, "incomplete", json_boolean(run->is_incomplete));
        json_object_set_new(row, "left_out", json_boolean(run->is_left_out));
    }
    return rows;
}

json_t *scaling_document(const struct series *series)
{
    const struct series_size *stop = verdict_stop(series);
    const struct measures *telling = &losses_telling_size(series)->mean;
    json_t *document = json_object();
    row_set_text(document, "program", row_text(series->runs.items->facts, "program"));
    row_set_text(document, "scaling", series->weak ? "weak" : "strong");
    json_object_set_new(document, "verdict", verdict_sentences(series));
    row_set_count_if(document, "stops_at_cores", stop,
                     stop ? (uint64_t)measures_cores(&stop->mean) : 0);
    json_object_set_new(document, "notes", warnings_gather(series));
    json_object_set_new(document, "sizes", size_rows(series));
    json_object_set_new(document, "runs", run_rows(series));
    row_set_text(document, "losses_at", series_size_name(series, telling).text);
    json_object_set_new(document, "functions",
                        losses_by_routine(series, telling, ROUTINE_FUNCTION));
    json_object_set_new(document, "regions", losses_by_routine(series, telling, ROUTINE_REGION));
    return document;
}
