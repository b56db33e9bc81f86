#include "views/resident.h"

#include <string.h>

enum { STEP_COUNT = 40 };

struct time_axis {
    uint64_t start_epoch_ns, step_ns;
};

static struct time_axis axis_of(const struct report *report)
{
    uint64_t start_ns = UINT64_MAX, end_ns = 0;
    ARRAY_EACH (process, &report->selection.processes) {
        uint64_t from_ns = (*process)->started_epoch_ns,
                 to_ns = from_ns + (*process)->wall_ns + (*process)->paused_ns;
        start_ns = from_ns < start_ns ? from_ns : start_ns;
        end_ns = to_ns > end_ns ? to_ns : end_ns;
    }
    return (struct time_axis){start_ns, saturating_difference(end_ns, start_ns) / STEP_COUNT + 1};
}

/* The most in each step. One without a reading has what was seen last; 0 means no process. */
static json_t *make_steps(const struct profile_process *process,
                          const struct profile_footprint *footprint, struct time_axis axis)
{
    json_t *steps = json_array();
    uint64_t offset_ns = process->started_epoch_ns - axis.start_epoch_ns, last_bytes = 0;
    size_t next = 0;
    for (uint64_t step = 0; step < STEP_COUNT; step++) {
        uint64_t end_ns = step + 1 < STEP_COUNT ? (step + 1) * axis.step_ns : UINT64_MAX, most = 0;
        for (; next < footprint->points.count &&
               offset_ns + footprint->points.items[next].ns < end_ns;
             next++) {
            const struct resident_point *point = &footprint->points.items[next];
            most = point->most_bytes > most ? point->most_bytes : most;
            last_bytes = point->last_bytes;
        }
        bool lives = step * axis.step_ns <= offset_ns + process->wall_ns + process->paused_ns;
        json_array_append_new(steps, json_integer((json_int_t)(most    ? most
                                                               : lives ? last_bytes
                                                                       : 0)));
    }
    return steps;
}

static double largest_step(const json_t *row)
{
    double largest = 0;
    JSON_EACH (step, json_object_get(row, "resident_bytes"))
        largest = json_number_value(step) > largest ? json_number_value(step) : largest;
    return largest;
}

/* All on one scale, from 0. */
static void draw_sparklines(json_t *rows)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    enum { TALLEST = COUNT_OF(bars) - 1 };
    double largest = 1;
    JSON_EACH (row, rows)
        largest = largest_step(row) > largest ? largest_step(row) : largest;
    JSON_EACH (row, rows) {
        char line[STEP_COUNT * sizeof "█"] = "", *end = line;
        JSON_EACH (step, json_object_get(row, "resident_bytes")) {
            double share = json_number_value(step) / largest;
            end = stpcpy(end, share > 0 ? bars[(int)(share * TALLEST + 0.5)] : " ");
        }
        row_set_text(row, "sparkline", line);
    }
}

static void fill_rank(json_t *row, const struct report *report,
                      const struct profile_process *process, struct time_axis axis)
{
    struct profile_footprint footprint = profile_footprint(report->selection.profile, process);
    const struct resident_point *highest = NULL, *last = NULL;
    ARRAY_EACH (point, &footprint.points) {
        highest = !highest || point->most_bytes > highest->most_bytes ? point : highest;
        last = point;
    }
    uint64_t peak_bytes = highest && highest->most_bytes > process->peak_resident_bytes
                              ? highest->most_bytes
                              : process->peak_resident_bytes;
    row_set_rank(row, process);
    row_set_text(row, "node", process->node);
    row_set_count_if(row, "peak_resident_bytes", peak_bytes, peak_bytes);
    row_set_count_if(row, "last_resident_bytes", last, last ? last->last_bytes : 0);
    row_set_seconds(row, "step_s", axis.step_ns);
    json_object_set_new(row, "resident_bytes", make_steps(process, &footprint, axis));
    profile_footprint_free(&footprint);
}

json_t *resident_ranks(const struct report *report)
{
    struct time_axis axis = axis_of(report);
    json_t *rows = json_array();
    ARRAY_EACH (process, &report->selection.processes)
        fill_rank(table_add_row(rows), report, *process, axis);
    draw_sparklines(rows);
    rows_sort(rows, "peak_resident_bytes");
    return rows;
}

static void add_to_node(json_t *node, const json_t *rank)
{
    json_t *sums = json_object_get(node, "resident_bytes");
    JSON_EACH (step, json_object_get(rank, "resident_bytes")) {
        if (step_index == json_array_size(sums))
            json_array_append_new(sums, json_integer(0));
        json_t *sum = json_array_get(sums, step_index);
        uint64_t bytes = (uint64_t)json_integer_value(sum) + (uint64_t)json_integer_value(step);
        json_integer_set(sum, (json_int_t)bytes);
    }
    row_set_count(node, "ranks", (uint64_t)row_number(node, "ranks") + 1);
    double peak = largest_step(node), own_peak = row_number(rank, "peak_resident_bytes");
    peak = own_peak > peak ? own_peak : peak;
    if (peak >= row_number(node, "peak_resident_bytes"))
        row_set_count(node, "peak_resident_bytes", (uint64_t)peak);
}

json_t *resident_nodes(const json_t *ranks)
{
    json_t *rows = json_array(), *by_name = json_object();
    JSON_EACH (rank, ranks) {
        const char *name = row_text(rank, "node") ? row_text(rank, "node") : "";
        json_t *node = json_object_get(by_name, name);
        if (!node) {
            node = json_pack("{ss sO s[]}", "node", name, "step_s", json_object_get(rank, "step_s"),
                             "resident_bytes");
            json_array_append(rows, node);
            json_object_set_new(by_name, name, node);
        }
        add_to_node(node, rank);
    }
    json_decref(by_name);
    draw_sparklines(rows);
    rows_sort(rows, "peak_resident_bytes");
    return rows;
}
