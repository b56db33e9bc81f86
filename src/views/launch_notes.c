#include "views/launch_notes.h"

#include <string.h>

#include "base/alloc.h"
#include "link/plumbing.h"

enum { PROGRAMS_NAMED = 3 };

/* In the order of their first ranks. One beyond those that are named stands for all the rest. */
struct programs {
    const char *names[PROGRAMS_NAMED + 1];
    size_t count;
};

static struct programs find_programs(const struct report *report)
{
    struct programs programs = {0};
    ARRAY_EACH (process, &report->selection.processes) {
        size_t index = 0;
        while (index < programs.count && strcmp(programs.names[index], (*process)->program) != 0)
            index++;
        if (index == programs.count && index < COUNT_OF(programs.names))
            programs.names[programs.count++] = (*process)->program;
    }
    return programs;
}

/* Takes over both texts. The first may be NULL. */
static char *joined(char *list, const char *joint, char *item)
{
    char *longer = alloc_format("%s%s%s", list ? list : "", list ? joint : "", item);
    free(list);
    free(item);
    return longer;
}

char *launch_name_programs(const struct report *report)
{
    struct programs programs = find_programs(report);
    char *text = NULL;
    for (size_t i = 0; i < programs.count; i++) {
        const char *name = i == PROGRAMS_NAMED ? "more" : programs.names[i];
        text = joined(text, " + ", alloc_text(*name ? name : "(unknown)"));
    }
    return text;
}

bool launch_has_several_programs(const struct report *report)
{
    return find_programs(report).count > 1;
}

static char *describe_program(const struct report *report, const char *program)
{
    number_list ranks = {0};
    ARRAY_EACH (process, &report->selection.processes)
        if (strcmp((*process)->program, program) == 0)
            number_list_add(&ranks, (*process)->rank, (*process)->rank);
    char *which = number_list_describe(&ranks, "rank");
    char *text = alloc_format("%s on %s", program, which);
    free(which);
    free(ranks.items);
    return text;
}

static void note_programs(json_t *notes, const struct report *report)
{
    struct programs programs = find_programs(report);
    if (programs.count < 2)
        return;
    char *text = NULL;
    for (size_t i = 0; i < programs.count; i++)
        text = joined(text, "; ",
                      i == PROGRAMS_NAMED ? alloc_text("and more, in --view ranks")
                                          : describe_program(report, programs.names[i]));
    notes_add(notes, "several-programs", NOTE_QUIET,
              "The job runs %s. Means are over all ranks; --rank shows one program.", text);
    free(text);
}

static void note_launcher_alone(json_t *notes, const struct profile *profile)
{
    const struct profile_process *first = profile->processes.items;
    if (first && first->rank == 0 && plumbing_is_launcher(first->program))
        notes_add(notes, "only-launcher", NOTE_LOUD,
                  "These figures are of %s itself: it has started no program, or has not passed on "
                  "Hookline's variables. In that case, put hookline run after it. Or its nodes do "
                  "not share the run folder, as with /tmp: name a shared one with -o.",
                  first->program);
}

/* Slurm kills a node's keeper as soon as the node's last task is dead. */
static void note_silent_node(json_t *notes, const struct profile *profile)
{
    const struct profile_process *silent = NULL;
    bool others_were_stopped = false;
    ARRAY_EACH (process, &profile->processes) {
        if (process->rank == NO_RANK)
            continue;
        if (!silent && process->state == PROCESS_RUNNING && !process->still_runs)
            silent = process;
        others_were_stopped |=
            process->state == PROCESS_SIGNALLED && process->ending.blame == BLAME_RECEIVED;
    }
    if (silent && others_were_stopped)
        notes_add(notes, "silent-node", NOTE_LOUD,
                  "Rank %d on %s left no ending, though others did. It may be why they were "
                  "stopped: it was killed outright, as for want of memory, or its node failed.",
                  silent->rank, silent->node);
}

void notes_add_launch(json_t *notes, const struct report *report)
{
    note_launcher_alone(notes, report->profile);
    note_silent_node(notes, report->profile);
    note_programs(notes, report);
}
