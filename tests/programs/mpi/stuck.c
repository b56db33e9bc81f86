/* All ranks but rank 1 enter calls that never return. Then rank 1 crashes or, given an argument,
 * has rank 0 terminated. The communicator's ranks are the world's in reverse. */
#include <signal.h>
#include <unistd.h>

#include "said.h"

static MPI_Comm reversed;
static int value;
static volatile int sink;

APART static void receive(void)
{
    sink = MPI_Recv(&value, 1, MPI_INT, ranks - 2, 7, reversed, MPI_STATUS_IGNORE);
}

APART static void complete(void)
{
    MPI_Request request;
    MPI_Irecv(&value, 1, MPI_INT, ranks - 1, 8, reversed, &request);
    sink = MPI_Wait(&request, MPI_STATUS_IGNORE);
}

APART static void receive_from_anyone(void)
{
    sink = MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 9, reversed, MPI_STATUS_IGNORE);
}

APART static void meet(void)
{
    sink = MPI_Barrier(reversed);
}

int main(int argc, char **argv)
{
    void (*const ways[])(void) = {receive, NULL, complete, receive_from_anyone, meet};
    MPI_Init(&argc, &argv);
    join_world();
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    int pid = getpid(), pids[LENGTH(ways)];
    CHECK(ranks <= LENGTH(ways));
    MPI_Gather(&pid, 1, MPI_INT, pids, 1, MPI_INT, 1, WORLD);
    if (ways[rank]) {
        ways[rank]();
        return 1;
    }
    SLEEP_FOR(0.4);
    if (argc > 1) {
        kill(pids[0], SIGTERM);
        for (;;)
            pause();
    }
    *(volatile int *)NULL = 0;
    return 1;
}
