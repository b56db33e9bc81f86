#include "keeper/idle_cores.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arch/clock.h"

#define LEAST_IDLE_SHARE 0.5

static uint64_t parse_busy_ns(char *fields)
{
    enum { FIELD_IDLE = 3, FIELD_WAITING_FOR_IO = 4, FIELD_COUNT = 8 };
    uint64_t ticks = 0;
    for (int field = 0; field < FIELD_COUNT; field++) {
        uint64_t value = strtoull(fields, &fields, 10);
        ticks += field == FIELD_IDLE || field == FIELD_WAITING_FOR_IO ? 0 : value;
    }
    return ticks * (NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK));
}

void idle_cores_read(struct idle_cores *cores, uint64_t now_ns)
{
    /* The keeper has asked for every core, so its own mask is what the job's cpuset allows. */
    cpu_set_t allowed = {0};
    sched_getaffinity(0, sizeof allowed, &allowed);
    const char *path = getenv(CORE_TIMES_VARIABLE);
    FILE *times = fopen(path && *path ? path : "/proc/stat", "re");
    memset(cores->idle_share, 0, sizeof cores->idle_share);
    for (char line[512]; times && fgets(line, sizeof line, times) && !strncmp(line, "cpu", 3);) {
        char *fields;
        unsigned long core = strtoul(line + 3, &fields, 10);
        if (!isdigit((unsigned char)line[3]) || core >= CPU_SETSIZE || !CPU_ISSET(core, &allowed))
            continue;
        uint64_t busy_ns = parse_busy_ns(fields);
        double share =
            1 - (double)(busy_ns - cores->busy_ns[core]) / (double)(now_ns - cores->read_ns);
        cores->idle_share[core] = cores->read_ns && share >= LEAST_IDLE_SHARE ? share : 0;
        cores->busy_ns[core] = busy_ns;
    }
    if (times)
        fclose(times);
    cores->read_ns = now_ns;
}

double idle_cores_outside(const struct idle_cores *cores, const cpu_set_t *mask)
{
    double idle = 0;
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        idle += CPU_ISSET(core, mask) ? 0 : cores->idle_share[core];
    return idle;
}
