/* hookline pause and hookline resume. */
#include <stdio.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/run_lookup.h"
#include "live/running.h"
#include "store/record_reader.h"

/* A keeper on another node looks for orders more than once a second. */
#define PATIENCE_NS (2 * NS_PER_S)

struct census {
    size_t paused, measured, held;
};

static struct census take_census(const char *folder)
{
    struct census census = {0};
    record_files files = record_list(folder);
    ARRAY_EACH (file, &files) {
        record_places places = {0};
        record_index(file, &places);
        ARRAY_EACH (place, &places) {
            if (place->info.state != PROCESS_RUNNING)
                continue;
            ++*(pause_is_on(&place->info) ? &census.paused : &census.measured);
            census.held += place->info.held != HELD_NOT;
        }
        record_release(file);
        free(places.items);
    }
    record_list_free(&files);
    return census;
}

static void tell(const char *run, bool pauses, struct census before)
{
    char *name = text_shell_quoted(run);
    if (pauses && before.paused && !before.measured)
        printf("%s is paused already; hookline resume %s measures it again.\n", name, name);
    else if (pauses)
        printf("%s runs on unmeasured, until hookline resume %s.\n", name, name);
    else if (before.held)
        printf("The processes of %s that waited for a debugger now go on.\n", name);
    else if (before.measured && !before.paused)
        printf("%s was not paused.\n", name);
    else
        printf("%s is measured from now on.\n", name);
    free(name);
}

static char *describe_silence(const struct running *running, const char *verb)
{
    size_t others = running->silent_nodes.count - 1;
    char *more = others ? alloc_format(" and %zu more", others) : alloc_text("");
    char *text = alloc_format(
        "no answer from node %s%s, which may be slow or gone; the order to %s holds on any other "
        "node, and there as soon as it is read. Run the command again to check",
        running->silent_nodes.items[0], more, verb);
    free(more);
    return text;
}

/* The program may have paused or resumed itself since the last checkpoint, so that is renewed. */
static char *give_order(struct running *running, const char *verb, enum order_kind kind)
{
    char *problem = running_order(running, (struct order){.kind = ORDER_SAVE}, PATIENCE_NS / 2);
    if (problem)
        return problem;
    struct census before = take_census(running->folder);
    problem = running_order(running, (struct order){.kind = kind}, PATIENCE_NS);
    if (!problem && running->silent_nodes.count)
        return describe_silence(running, verb);
    if (!problem)
        tell(running->folder, kind == ORDER_PAUSE, before);
    return problem;
}

static int order_run(char **words, const char *verb, enum order_kind kind)
{
    struct running running;
    if (!run_lookup_running(&running, words, verb))
        return STATUS_ERROR;
    char *problem = give_order(&running, verb, kind);
    if (problem)
        complain("%s", problem);
    int status = problem ? STATUS_ERROR : 0;
    running_close(&running);
    free(problem);
    return status;
}

static int pause_main(char **words, const char *const *values)
{
    (void)values;
    return order_run(words, pause_command.name, ORDER_PAUSE);
}

static int resume_main(char **words, const char *const *values)
{
    (void)values;
    return order_run(words, resume_command.name, ORDER_RESUME);
}

const struct command pause_command = {
    .name = "pause",
    .arguments = "[RUN]",
    .purpose = "stop measuring a running job, which goes on",
    .description = "Leaves what the job does from now on out of its report, on all nodes.\n"
                   "Tracebacks keep working.",
    .examples = "  hookline pause run1\n",
    .error_status = STATUS_ERROR,
    .main = pause_main,
};

const struct command resume_command = {
    .name = "resume",
    .arguments = "[RUN]",
    .purpose = "measure a paused job again, and release ranks that wait for a debugger",
    .description =
        "Measures the job from now on, on all nodes, whatever had paused it. Ranks that\n"
        "wait for a debugger go on.",
    .examples = "  hookline run -o run1 --start-paused ./solver &\n  hookline resume run1\n",
    .error_status = STATUS_ERROR,
    .main = resume_main,
};
