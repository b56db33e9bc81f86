#include "link/plumbing.h"

#include <fnmatch.h>

static bool matches(const char *pattern, const char *program)
{
    return fnmatch(pattern, program, FNM_EXTMATCH) == 0;
}

bool plumbing_is_launcher(const char *program)
{
    return matches("@(mpirun|mpiexec|orterun|orted|prterun|prted|prte|srun|sbatch|salloc|"
                   "aprun|jsrun|ibrun|palsd|hydra_pmi_proxy|hydra_bstrap_proxy|pmi_proxy)?(.*)",
                   program);
}

bool plumbing_includes(const char *program)
{
    return plumbing_is_launcher(program) ||
           matches("@(sh|bash|dash|zsh|ksh|csh|tcsh|env|time|timeout|nice|nohup|stdbuf|setsid|ssh|"
                   "taskset|numactl|hwloc-bind|likwid-pin|hookline)",
                   program);
}
