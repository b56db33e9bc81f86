/* Preloaded into Slurm's daemons. Most sites track a step by its control group, so that a keeper
 * is killed with the step. Tracking by descent does the same once orphans stay with slurmstepd. */
#define _GNU_SOURCE
#include <errno.h>
#include <string.h>
#include <sys/prctl.h>

__attribute__((constructor)) static void adopt_orphans(void)
{
    if (strcmp(program_invocation_short_name, "slurmstepd") == 0)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
}
