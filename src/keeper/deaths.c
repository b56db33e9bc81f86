/* What can be learnt of a process that ended without a word. */
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "keeper/keeper.h"
#include "link/proc.h"

/* Linux 6.15's struct pidfd_info, which older headers lack. */
struct process_report {
    uint64_t wanted, control_group;
    uint32_t identities[11];
    int32_t wait_status;
};

enum { REPORT_HAS_STATUS = 1 << 3 };

/* We are not its parent. Until that has waited for it, /proc has its status; afterwards only recent
 * kernels keep it. Returns -1 if it is lost. */
static int find_wait_status(const struct watched *watched)
{
    struct proc_status status;
    if (proc_status(watched->pid, &status) && status.wait_status >= 0)
        return status.wait_status;
    struct process_report report = {.wanted = REPORT_HAS_STATUS};
    bool told =
        ioctl(watched->death_descriptor, _IOWR(0xff, 11, struct process_report), &report) == 0;
    return told && report.wanted & REPORT_HAS_STATUS ? report.wait_status : -1;
}

void deaths_examine(const struct watched *watched, struct process_info *info)
{
    int status = find_wait_status(watched);
    if (status >= 0)
        process_set_status(info, WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                           WIFSIGNALED(status) ? WTERMSIG(status) : 0);
    if ((status < 0 || info->exit_signal == SIGKILL) && watched->memory_group &&
        memory_group_explains_death(watched->memory_group)) {
        info->flags |= PROCESS_OUT_OF_MEMORY;
        info->memory_limit_bytes = memory_group_limit(watched->memory_group);
    }
}
