#include "views/overall.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "views/counters.h"
#include "views/digest.h"
#include "views/heap.h"
#include "views/io.h"
#include "views/openmp.h"
#include "views/overhead.h"

enum { LIBRARIES_SHOWN = 4 };

static void print_times(struct page *page, const struct report *report)
{
    const struct process_totals *totals = &report->totals;
    double ranks = (double)report->selection.processes.count;
    const char *const scopes[2][2] = {{"", " (sum of threads)"},
                                      {" (mean of ranks)", " (sum of threads, mean of ranks)"}};
    if (!profile_holds(report->profile, HOLDS_SYSTEM_TIME | HOLDS_OFF_CPU_TIME))
        return;
    page_say(page, STYLE_PLAIN, "Time     %s user, %s system, %s off CPU%s",
             figure_time((double)totals->cpu.user_ns / ranks).text,
             figure_time((double)totals->cpu.system_ns / ranks).text,
             figure_time((double)totals->off_cpu_ns / ranks).text,
             scopes[ranks > 1][totals->working_threads > 1]);
}

/* The many libraries of one MPI count as one. */
static void print_libraries(struct page *page, const struct report *report)
{
    struct report summed = report_summed(report);
    json_t *rows = libraries_view.rows(&summed), *shares = json_object();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *role = row_text(row, "role");
        const char *name = !strcmp(role, "mpi")        ? "MPI"
                           : !strcmp(role, "openmp")   ? "OpenMP runtime"
                           : !strcmp(role, "hookline") ? "Hookline"
                                                       : file_base_name(row_text(row, "module"));
        json_object_set_new(shares, name,
                            json_real(row_number(shares, name) + row_number(row, "share")));
    }
    char *line = alloc_text("");
    int shown = 0;
    for (; shown < LIBRARIES_SHOWN; shown++) {
        const char *largest = json_largest_key(shares);
        if (!largest || row_number(shares, largest) < 0.02)
            break;
        char *longer = alloc_format("%s%s%s %s", line, shown ? ", " : "", largest,
                                    figure_percent(row_number(shares, largest), 1).text);
        free(line);
        line = longer;
        json_object_del(shares, largest);
    }
    if (shown > 1)
        page_say(page, STYLE_PLAIN, "Code     %s", line);
    free(line);
    json_decref(shares);
    json_decref(rows);
}

static void print_openmp(struct page *page, const struct report *report)
{
    struct openmp_totals totals = openmp_totals(report);
    double parallel_ns = (double)(totals.work_ns + totals.barrier_ns + totals.lock_ns);
    if (totals.threads > 1)
        page_say(page, STYLE_PLAIN,
                 "OpenMP   %s of the time is serial; in parallel regions, %s is work, %s barriers, "
                 "%s locks",
                 figure_percent((double)totals.serial_ns, (double)totals.wall_ns).text,
                 figure_percent((double)totals.work_ns, parallel_ns).text,
                 figure_percent((double)totals.barrier_ns, parallel_ns).text,
                 figure_percent((double)totals.lock_ns, parallel_ns).text);
}

static void print_memory(struct page *page, const struct report *report)
{
    const struct profile_process *largest = report->selection.processes.items[0];
    ARRAY_EACH (process, &report->selection.processes)
        if ((*process)->peak_resident_bytes > largest->peak_resident_bytes)
            largest = *process;
    struct figure peak = figure_bytes(largest->peak_resident_bytes);
    char *holder = heap_brief(report, largest);
    if (largest->peak_resident_bytes && report_has_several_ranks(report))
        page_say(page, STYLE_PLAIN, "Memory   peak %s resident, on rank %d%s", peak.text,
                 largest->rank, holder);
    else if (largest->peak_resident_bytes)
        page_say(page, STYLE_PLAIN, "Memory   peak %s resident%s", peak.text, holder);
    free(holder);
}

struct other_work overall_other_work(const struct profile *profile)
{
    struct other_work others = {profile->run.unlisted_processes, profile->run.unlisted_cpu_ns,
                                NULL};
    ARRAY_EACH (process, &profile->processes) {
        if (process->rank != NO_RANK)
            continue;
        others.count++;
        others.cpu_ns += cpu_time_ns(process->cpu);
        others.largest = others.largest ? others.largest : process;
    }
    return others;
}

static void print_others(struct page *page, const struct report *report)
{
    struct other_work others = overall_other_work(report->profile);
    if (others.largest && !report->selection.request->pid &&
        others.cpu_ns >= cpu_time_ns(report->totals.cpu) / report->selection.processes.count / 20)
        page_say(page, STYLE_PLAIN,
                 "Others   %s of CPU in %llu other process%s, not counted above; the largest is %s "
                 "(--pid %d)",
                 figure_time((double)others.cpu_ns).text, (unsigned long long)others.count,
                 others.count == 1 ? "" : "es", others.largest->program, others.largest->pid);
}

void overall_print(struct page *page, const struct report *report)
{
    page_gap(page);
    json_t *lines = digest_part(report, DIGEST_OVERALL);
    JSON_EACH (line, lines) {
        page_put(page, STYLE_PLAIN, json_is_string(line) ? json_string_value(line) : "");
        page_end_line(page);
    }
    if (lines) {
        json_decref(lines);
        return;
    }
    print_times(page, report);
    print_libraries(page, report);
    mpi_print_brief(page, report);
    print_openmp(page, report);
    io_print_brief(page, report);
    print_memory(page, report);
    counters_print_brief(page, report);
    print_others(page, report);
    overhead_print_brief(page, report);
}
