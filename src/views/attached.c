#include "views/attached.h"

#include <string.h>

#include "views/notes.h"

bool report_is_attached(const struct report *report)
{
    return report->selection.processes.count &&
           report->selection.processes.items[0]->flags & PROCESS_ATTACHED;
}

static void note_coverage(json_t *notes, const struct report *report, uint32_t flags)
{
    const struct process_totals *totals = &report->totals;
    uint64_t cpu_ns = cpu_time_ns(totals->cpu);
    if (!notes_coverage_is_low(report))
        return;
    const char *cause =
        flags & PROCESS_PERF_REFUSED
            ? "Threads were very brief, or were spared because a stop could cut their large "
              "transfers short."
        : flags & PROCESS_TIMER_REFUSED && 2 * totals->cpu.system_ns > cpu_ns - totals->sampled_ns
            ? "Time in the kernel is sampled only with kernel.perf_event_paranoid=1, or by root."
            : "Threads were very brief, or too many for the free cores or for ulimit -l.";
    notes_add(notes, "low-coverage", NOTE_LOUD,
              "Samples cover only %s of the CPU time used: %s is in no function below. %s",
              figure_percent((double)totals->sampled_ns, (double)cpu_ns).text,
              figure_time((double)(cpu_ns - totals->sampled_ns)).text, cause);
}

void notes_add_attached(json_t *notes, const struct report *report)
{
    if (!report_is_attached(report))
        return;
    const struct profile_process *process = report->selection.processes.items[0];
    notes_add(notes, "attached", NOTE_QUIET,
              "Process %d alone was sampled, from outside, and all figures are of that time. Not "
              "measured: MPI counts, waits, OpenMP, heap, page faults, I/O and regions; those take "
              "hookline run.",
              process->pid);
    if (process->flags & PROCESS_PERF_REFUSED)
        notes_add(notes, "perf-refused", NOTE_QUIET,
                  "Perf events were refused (see kernel.perf_event_paranoid), so each sample "
                  "stopped its thread briefly, which favours the ends of system calls.");
    note_coverage(notes, report, process->flags);
}

bool attached_print_gap(struct page *page, const struct report *report, const struct view *view)
{
    static const struct {
        const char *view, *what;
    } gaps[] = {{"regions", "Regions"},
                {"timers", "Regions"},
                {"mpi", "MPI's calls and bytes"},
                {"waits", "Waits for other ranks and threads"},
                {"openmp", "Parallel regions and barriers"},
                {"io", "Reads and writes"},
                {"counters", "Counters"},
                {"memory", "The heap, page faults and memory over time"}};
    for (size_t i = 0; report_is_attached(report) && i < COUNT_OF(gaps); i++) {
        if (strcmp(view->name, gaps[i].view) != 0)
            continue;
        page_say(page, STYLE_PLAIN,
                 "%s are not measured from outside; start the program under hookline run. --view "
                 "tree shows where this process spent its time.",
                 gaps[i].what);
        return true;
    }
    return false;
}
