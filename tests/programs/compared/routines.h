#ifndef HOOKLINE_TESTS_ROUTINES_H
#define HOOKLINE_TESTS_ROUTINES_H

#include <unistd.h>

#include "../measured/spin.h"

/* Not through spin(), whose time would be its own and not that of the routine. */
#define WORKER(name)                                                                               \
    APART static void name(double seconds)                                                         \
    {                                                                                              \
        for (double end = cpu_seconds() + seconds; cpu_seconds() < end;)                           \
            for (volatile int step = 0; step < 300000; step++)                                     \
                continue;                                                                          \
    }

APART static void doze(double seconds)
{
    for (double end = wall_seconds() + seconds; wall_seconds() < end;)
        usleep(10000);
}

#endif
