/* Says what a failing file system has cost, once on each node: nodes cannot agree without it. */
#include <errno.h>

#include "base/alloc.h"
#include "keeper/keeper.h"
#include "views/page.h"

static char *describe_unsaved(const struct keeper *keeper)
{
    if (!keeper->saved_ns)
        return alloc_format("nothing of node %s is saved", keeper->node);
    return alloc_format("only the first %s of node %s are saved",
                        figure_time((double)(keeper->saved_ns - keeper->started_ns)).text,
                        keeper->node);
}

char *losses_describe_failure(const struct keeper *keeper, const char *path, int cause)
{
    char *unsaved =
        cause == ENOENT
            ? alloc_format("the run folder is gone, so node %s is not saved", keeper->node)
            : describe_unsaved(keeper);
    char *text = alloc_format("cannot write %s: %s; %s", path, strerror(cause), unsaved);
    free(unsaved);
    return text;
}

char *losses_describe_delay(const struct keeper *keeper)
{
    if (keeper->claim_failure)
        return alloc_format(
            "cannot write in %s: %s; the program goes on, but node %s is saved only "
            "if that is mended before it ends",
            claiming_place(keeper), strerror(keeper->claim_failure), keeper->node);
    char *unsaved = describe_unsaved(keeper);
    char *text = alloc_format(
        "the file system of %s is slow or does not answer; so far %s. Hookline keeps trying for %d "
        "minutes after the program ends, unless the batch system stops it",
        claiming_place(keeper), unsaved, LINGER_MINUTES);
    free(unsaved);
    return text;
}

static bool may_tell(const struct keeper *keeper)
{
    return !keeper->told_loss && !watched_supervised(keeper) && job_log_any(keeper);
}

void losses_tell_failure(struct keeper *keeper)
{
    if (!may_tell(keeper))
        return;
    job_log_print(job_log_any(keeper), "%s. The program goes on, and each checkpoint tries again",
                  keeper->save_problem);
    keeper->told_loss = true;
}

void losses_tell_delay(struct keeper *keeper)
{
    if (!may_tell(keeper))
        return;
    char *delay = losses_describe_delay(keeper);
    job_log_print(job_log_any(keeper), "%s", delay);
    free(delay);
    keeper->told_loss = true;
}
