/* What a launcher such as mpirun or srun tells its processes. Not for signal handlers. */
#ifndef HOOKLINE_LINK_LAUNCH_H
#define HOOKLINE_LINK_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>

#include "format/record.h"

struct launch {
    uint64_t key; /* the same in all ranks of one launch; 0 without a launcher */
    /* If not 0, keys recur, and a claim with this key from before this time is another launch's. */
    uint64_t earliest_epoch_s;
    int rank;       /* or NO_RANK */
    int rank_count; /* 0 if unknown */
};

struct launch launch_detect(void);

/* The process that Hydra, the launcher of MPICH and its relatives, has on each node. */
struct hydra_proxy {
    int pid;
    int child_pid; /* what it started: the process itself, or a wrapper above it */
    uint64_t started_boot_ns;
    uint64_t launch_key; /* 0 if its command line does not tell */
};

/* Looks among the ancestors of a process. */
bool launch_find_hydra_proxy(int pid, struct hydra_proxy *proxy);

/* Whether srun started this very process, and no other on this node. */
bool launch_is_lone_slurm_task(void);

/* Whether SLURMD_NODENAME is set, and can be trusted to name this node. */
bool launch_has_slurm_node_name(void);

/* The name of this node, as it may stand in a file name. */
void launch_node_name(char name[NODE_NAME_BYTES]);

#endif
