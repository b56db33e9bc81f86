/* Evidence of an out-of-memory kill: the count that a process's control group keeps of them. */
#ifndef HOOKLINE_KEEPER_MEMORY_GROUPS_H
#define HOOKLINE_KEEPER_MEMORY_GROUPS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

/* Where control groups are mounted, if not at /sys/fs/cgroup. */
#define CGROUP_ROOT_VARIABLE "HOOKLINE_CGROUP_ROOT"

struct memory_group {
    char *folder;
    bool unified; /* version 2 */
    uint64_t kills, unexplained_kills;
    uint64_t read_ns, rose_ns;
};

typedef ARRAY(struct memory_group *) memory_groups;

/* Returns NULL if the process has no group that counts kills. */
struct memory_group *memory_group_of(memory_groups *groups, int pid);

/* Call it now and then, so that an old kill of some other process is known to be old. */
void memory_groups_watch(const memory_groups *groups);

/* For a process that has just been killed. Each kill that the group counted explains one death. */
bool memory_group_explains_death(struct memory_group *group);

/* The least of its own and its ancestors'; 0 for none. */
uint64_t memory_group_limit(const struct memory_group *group);

void memory_groups_free(memory_groups *groups);

#endif
