#include "views/headline.h"

#include <string.h>
#include <time.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "base/text.h"
#include "views/by_event.h"
#include "views/call_counts.h"
#include "views/imported.h"
#include "views/launch_notes.h"
#include "views/mpi_totals.h"
#include "views/overhead.h"

/* The first failure says more than the status that a launcher or a script makes of it. */
static char *describe_ending(const struct report *report)
{
    const struct profile_run *run = &report->profile->run;
    const struct selection_request *request = report->selection.request;
    if (!profile_holds(report->profile, HOLDS_ENDINGS))
        return alloc_format("imported from %s", report->profile->origin.tool);
    const struct profile_process *telling = endings_most_telling(report);
    bool differs = !endings_any_failed(report) && !request->pid && !request->ranks.count;
    if (differs && run->signal)
        return alloc_format("%s (the command: signal %d)", telling->ending.label, run->signal);
    if (differs && run->exit_code >= 0 && run->exit_code != telling->exit_code)
        return alloc_format("%s (the command: exit %d)", telling->ending.label, run->exit_code);
    return alloc_text(telling->ending.label);
}

/* Such as ", 2.5 s"; empty if the run's length is not known. */
static char *describe_length(const struct report *report)
{
    if (profile_holds(report->profile, HOLDS_WALL_TIME))
        return alloc_format(", %s",
                            figure_time((double)selection_lifetime_ns(&report->selection)).text);
    if (profile_holds(report->profile, HOLDS_CPU_TIME))
        return alloc_format(", %s of CPU time",
                            figure_time((double)cpu_time_ns(report->totals.cpu)).text);
    if (by_event_name(report))
        return alloc_format(", %llu %s", (unsigned long long)report->totals.sampled_ns,
                            by_event_name(report));
    return alloc_text("");
}

void headline_print(struct page *page, const struct report *report)
{
    const struct selection *selection = &report->selection;
    const struct selection_request *request = selection->request;
    size_t ranks = selection->processes.count;
    int threads = report->totals.working_threads ? report->totals.working_threads : 1;
    char *ending = describe_ending(report);
    number_list chosen = {0};
    ARRAY_EACH (process, &selection->processes)
        number_list_add(&chosen, (*process)->rank, (*process)->rank);
    char *which_ranks = request->pid           ? alloc_format("process %ld", request->pid)
                        : request->ranks.count ? number_list_describe(&chosen, "rank")
                                               : alloc_format("%zu rank%s", ranks, plural(ranks));
    char *which_threads = request->threads.count
                              ? number_list_describe(&request->threads, "thread")
                              : alloc_format("%d thread%s", threads, plural((uint64_t)threads));
    const char *joint =
        request->pid || request->ranks.count || request->threads.count ? ", " : " x ";
    bool has_threads = profile_holds(report->profile, HOLDS_THREADS);
    char *length = describe_length(report);
    char *programs = launch_name_programs(report);
    page_say(page, STYLE_STRONG, "%s: %s, %s%s%s%s", programs, ending, which_ranks,
             has_threads ? joint : "", has_threads ? which_threads : "", length);
    free(programs);
    free(length);
    free(chosen.items);
    free(ending);
    free(which_ranks);
    free(which_threads);
}

const char *headline_view_of_finding(const json_t *finding)
{
    static const struct {
        const char *kind, *view;
    } evidence[] = {{"small-io", "io"},
                    {"page-faults", "memory"},
                    {"memory-growth", "memory"},
                    {"shared-core", "ranks"}};
    for (size_t i = 0; i < COUNT_OF(evidence); i++)
        if (row_text_is(finding, "kind", evidence[i].kind))
            return evidence[i].view;
    return "waits";
}

/* Takes over `line`. A command is never wrapped, so that it can be copied. */
static void print_command(struct page *page, char *line)
{
    page_put(page, STYLE_PLAIN, line);
    page_end_line(page);
    free(line);
}

void headline_print_next_step(struct page *page, const struct report *report)
{
    page_gap(page);
    if (report->just_recorded)
        page_say(page, STYLE_PLAIN, "Saved in %s.", report->run_name);
    bool is_imported = profile_is_imported(report->profile);
    if (!is_imported && call_counts_replace_gmon(report))
        print_command(page, alloc_format("For gprof: hookline export %s --to gmon -o gmon.out",
                                         report->run_name));
    char *line = alloc_format("Next: hookline report %s --view %s", report->run_name,
                              is_imported                  ? imported_next_view(report->profile)
                              : endings_any_failed(report) ? "endings"
                              : json_array_size(report->findings)
                                  ? headline_view_of_finding(json_array_get(report->findings, 0))
                                  : "tree");
    print_command(page, line);
}

/* Other tools write local times, and name no zone. */
static void set_start(json_t *run, const struct profile_process *first, bool has_zone)
{
    char started[32] = "";
    struct tm parts;
    time_t seconds = first ? (time_t)(first->started_epoch_ns / NS_PER_S) : 0;
    if (gmtime_r(&seconds, &parts))
        strftime(started, sizeof started, has_zone ? "%Y-%m-%dT%H:%M:%SZ" : "%Y-%m-%dT%H:%M:%S",
                 &parts);
    row_set_text(run, "program", first ? first->program : NULL);
    row_set_text(run, "command", first ? first->command : NULL);
    row_set_text(run, "started", seconds ? started : NULL);
    row_set_count_if(run, "rate_hz", first && first->sample_period_ns,
                     first && first->sample_period_ns ? NS_PER_S / first->sample_period_ns : 0);
}

json_t *headline_data(const struct report *report)
{
    const struct selection *selection = &report->selection;
    const struct process_totals *totals = &report->totals;
    const struct profile_run *outcome = &report->profile->run;
    json_t *run = json_object();
    set_start(run, selection->processes.count ? selection->processes.items[0] : NULL,
              !profile_is_imported(report->profile));
    row_set_count_if(run, "exit_code", outcome->exit_code >= 0, (uint64_t)outcome->exit_code);
    row_set_count_if(run, "signal", outcome->signal, (uint64_t)outcome->signal);
    json_object_set_new(run, "running", json_boolean(report->profile->job_goes_on));
    row_set_count(run, "ranks", selection->processes.count);
    row_set_count(run, "expected_ranks", (uint64_t)outcome->expected_ranks);
    row_set_count(run, "threads", (uint64_t)totals->working_threads);
    row_set_seconds(run, "wall_s", selection_lifetime_ns(selection));
    row_set_seconds(run, "measured_s", selection_wall_ns(selection));
    row_set_seconds(run, "user_s", totals->cpu.user_ns);
    row_set_seconds(run, "system_s", totals->cpu.system_ns);
    row_set_seconds(run, "off_cpu_s", totals->off_cpu_ns);
    row_set_seconds(run, "sampled_s", totals->sampled_ns);
    row_set_count(run, "samples", totals->samples);
    row_set_count(run, "timed_samples", totals->timed_samples);
    row_set_share(run, "complete_stacks", totals->whole_samples, totals->samples);
    row_set_count(run, "recording_bytes", totals->recording_bytes);
    row_set_seconds(run, "clock_error_s", mpi_totals_of(selection).clock_error_ns);
    row_set_text(run, "event", by_event_name(report));
    row_set_count_if(run, "events", by_event_name(report), totals->sampled_ns);
    json_object_set_new(run, "overhead", overhead_data(report));
    json_object_set_new(run, "imported", imported_origin(report->profile));
    imported_blank(report->profile, run);
    return run;
}
