/* Each rank writes what it did to a file of its own, said.RANK: launchers mix the ranks' output. */
#ifndef HOOKLINE_TESTS_SAID_H
#define HOOKLINE_TESTS_SAID_H

#include <errno.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "../measured/spin.h"

#define WORLD MPI_COMM_WORLD
#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

#define CHECK(condition)                                                                           \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #condition);               \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

static int rank, ranks;
static FILE *said;

INLINED void join_world(void)
{
    char name[32];
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    snprintf(name, sizeof name, "said.%d", rank);
    said = fopen(name, "w");
    CHECK(said);
}

/* A macro, since an inlined function would have a name of its own in the profile. */
#define SLEEP_FOR(seconds)                                                                         \
    for (struct timespec left = {0, (long)((seconds)*1e9)};                                        \
         nanosleep(&left, &left) != 0 && errno == EINTR;)                                          \
    continue

/* Says "NAME ENTERED LEFT" of the statement, by a clock that all ranks share. */
#define TIMED_AS(name, ...)                                                                        \
    do {                                                                                           \
        double entered = wall_seconds();                                                           \
        __VA_ARGS__;                                                                               \
        fprintf(said, "%s %.7f %.7f\n", name, entered, wall_seconds());                            \
    } while (0)
#define TIMED(...) TIMED_AS(__func__, __VA_ARGS__)

#endif
