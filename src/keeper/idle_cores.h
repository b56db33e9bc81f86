/* Which of the node's cores have had nothing to do, for anybody. */
#ifndef HOOKLINE_KEEPER_IDLE_CORES_H
#define HOOKLINE_KEEPER_IDLE_CORES_H

#include <sched.h>
#include <stdint.h>

/* Where the cores' times are, if not in /proc/stat. */
#define CORE_TIMES_VARIABLE "HOOKLINE_CORE_TIMES"

struct idle_cores {
    uint64_t read_ns;
    uint64_t busy_ns[CPU_SETSIZE];
    double idle_share[CPU_SETSIZE]; /* between the last two readings; 0 for one that is not idle */
};

/* Cores that the job may not use, such as those of another job, never count as idle. */
void idle_cores_read(struct idle_cores *cores, uint64_t now_ns);

/* How many cores' worth of idle time there was outside the mask. */
double idle_cores_outside(const struct idle_cores *cores, const cpu_set_t *mask);

#endif
