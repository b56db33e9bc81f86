#include "base/alloc.h"
#include "views/view.h"

static void fill_row(json_t *row, const struct report *report,
                     const struct profile_process *process)
{
    struct process_totals totals = selection_totals(&report->selection, process);
    row_set_count_if(row, "rank", process->rank != NO_RANK, (uint64_t)process->rank);
    row_set_text(row, "node", process->node);
    row_set_count(row, "pid", (uint64_t)process->pid);
    row_set_text(row, "program", process->program);
    row_set_text(row, "command", process->command);
    row_set_count(row, "threads", (uint64_t)totals.working_threads);
    row_set_seconds(row, "wall_s", process->wall_ns);
    row_set_seconds(row, "user_s", totals.cpu.user_ns);
    row_set_seconds(row, "system_s", totals.cpu.system_ns);
    row_set_seconds(row, "off_cpu_s", totals.off_cpu_ns);
    row_set_seconds(row, "sampled_s", totals.sampled_ns);
    row_set_count(row, "samples", totals.samples);
    row_set_count_if(row, "peak_resident_bytes", process->peak_resident_bytes,
                     process->peak_resident_bytes);
    row_set_count_if(row, "exit_code", process->exit_code >= 0, (uint64_t)process->exit_code);
    row_set_text(row, "ending", process->ending.label);
}

static json_t *make_rows(const struct report *report)
{
    json_t *rows = json_array();
    ARRAY_EACH (process, &report->selection.processes)
        fill_row(table_add_row(rows), report, *process);
    return rows;
}

json_t *ranks_other_processes(const struct report *report)
{
    json_t *rows = json_array();
    ARRAY_EACH (process, &report->profile->processes)
        if (process->rank == NO_RANK && process->pid != report->selection.request->pid)
            fill_row(table_add_row(rows), report, process);
    return rows;
}

static void print_spreads(struct page *page, const json_t *ranks)
{
    static const char *const measures[][2] = {
        {"wall_s", "wall"}, {"user_s", "user"}, {"system_s", "system"}, {"off_cpu_s", "off CPU"}};
    static const struct column columns[] = {
        {"name", "Over ranks", LOOK_TEXT, 0, 0}, SPREAD_COLUMNS, {0}};
    json_t *rows = json_array();
    for (size_t measure = 0; measure < COUNT_OF(measures); measure++) {
        const char *key = measures[measure][0];
        const json_t *slowest = json_array_get(ranks, 0), *fastest = slowest;
        if (json_is_null(json_object_get(slowest, key)))
            continue;
        double sum = 0;
        for (size_t i = 0; i < json_array_size(ranks); i++) {
            const json_t *rank = json_array_get(ranks, i);
            sum += row_number(rank, key);
            slowest = row_number(rank, key) > row_number(slowest, key) ? rank : slowest;
            fastest = row_number(rank, key) < row_number(fastest, key) ? rank : fastest;
        }
        json_array_append_new(rows, json_pack("{ss sf sf sf sO}", "name", measures[measure][1],
                                              "min_s", row_number(fastest, key), "mean_s",
                                              sum / (double)json_array_size(ranks), "max_s",
                                              row_number(slowest, key), "slowest_rank",
                                              json_object_get(slowest, "rank")));
    }
    page_gap(page);
    if (json_array_size(rows))
        table_print_text(page, rows, columns, SIZE_MAX, true);
    json_decref(rows);
}

static void print(struct page *page, const struct report *report, json_t *rows)
{
    static const struct column columns[] = {
        {"rank", "rank", LOOK_COUNT, 0, 0},
        {"node", "node", LOOK_TEXT, 0, 24},
        {"pid", "pid", LOOK_COUNT, 0, 0},
        {"threads", "threads", LOOK_COUNT, 0, 0},
        {"wall_s", "wall", LOOK_SECONDS, 0, 0},
        {"user_s", "user", LOOK_SECONDS, 0, 0},
        {"system_s", "system", LOOK_SECONDS, 0, 0},
        {"off_cpu_s", "off CPU", LOOK_SECONDS, 0, 0},
        {"samples", "samples", LOOK_COUNT, 0, 0},
        {"peak_resident_bytes", "peak memory", LOOK_BYTES, COLUMN_IF_ANY, 0},
        {"ending", "ending", LOOK_TEXT, 0, 0},
        {"program", "program", LOOK_TEXT, 0, 0},
        {0},
    };
    if (report_has_several_ranks(report))
        print_spreads(page, rows);
    view_print_table(page, report, rows, columns,
                     profile_holds(report->profile, HOLDS_SYSTEM_TIME)
                         ? "Seconds. User, system and off CPU are sums over a rank's threads."
                     : profile_holds(report->profile, HOLDS_CPU_TIME)
                         ? "Seconds. User is all CPU time, which the files do not divide."
                     : profile_holds(report->profile, HOLDS_WALL_TIME) ? "Seconds."
                                                                       : NULL,
                     NULL);
    json_t *others = ranks_other_processes(report);
    if (json_array_size(others))
        view_print_table(page, report, others, columns + 1,
                         "Other processes that did real work; --pid PID shows one in any view.",
                         NULL);
    json_decref(others);
}

const struct view ranks_view = {
    "ranks",
    "each rank's user, system and off-CPU time, and the other processes",
    make_rows,
    "rank,node,pid,program,command,threads,wall_s,user_s,system_s,off_cpu_s,sampled_s,samples,"
    "peak_resident_bytes,exit_code,ending",
    print,
    NULL};
