#include "base/cores.h"

#include <sched.h>

static size_t limit;

size_t cores_usable(void)
{
    cpu_set_t allowed[16];
    size_t count = sched_getaffinity(0, sizeof allowed, allowed) == 0
                       ? (size_t)CPU_COUNT_S(sizeof allowed, allowed)
                       : 1;
    return limit && limit < count ? limit : count;
}

void cores_set_limit(size_t most)
{
    limit = most;
}
