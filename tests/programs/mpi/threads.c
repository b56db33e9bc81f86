/* Threads of two ranks exchange messages at once, each with a size of its own. The main thread
 * completes a receive that each of them started. */
#include <pthread.h>

#include "said.h"

enum { THREADS = 3, BATCHES = 5, BATCH = 40, OWN_MESSAGES = 5000, ROOM = 16 };

static MPI_Request handed_over[THREADS];
static int last_words[THREADS][ROOM];

APART static void *exchange(void *argument)
{
    int thread = (int)(long)argument, count = thread + 1, peer = 1 - rank;
    int outgoing[ROOM] = {rank}, incoming[BATCH][ROOM];
    MPI_Request requests[2 * BATCH];
    MPI_Status statuses[2 * BATCH];
    for (int i = 0; i < OWN_MESSAGES; i++)
        MPI_Sendrecv(outgoing, count, MPI_INT, rank, thread, incoming, ROOM, MPI_INT, rank, thread,
                     WORLD, MPI_STATUS_IGNORE);
    for (int batch = 0; batch < BATCHES; batch++) {
        for (int i = 0; i < BATCH; i++) {
            MPI_Irecv(incoming[i], ROOM, MPI_INT, peer, thread, WORLD, &requests[i]);
            MPI_Isend(outgoing, count, MPI_INT, peer, thread, WORLD, &requests[BATCH + i]);
        }
        MPI_Waitall(2 * BATCH, requests, statuses);
        CHECK(incoming[BATCH - 1][0] == peer);
    }
    MPI_Irecv(last_words[thread], ROOM, MPI_INT, peer, thread, WORLD, &handed_over[thread]);
    MPI_Send(outgoing, count, MPI_INT, peer, thread, WORLD);
    return NULL;
}

APART static void dawdle(void)
{
    SLEEP_FOR(0.2);
}

APART static void *late_sender(void *unused)
{
    int value = 0;
    if (rank == 1) {
        dawdle();
        TIMED(MPI_Send(&value, 1, MPI_INT, 0, THREADS, WORLD));
    } else {
        TIMED(MPI_Recv(&value, 1, MPI_INT, 1, THREADS, WORLD, MPI_STATUS_IGNORE));
    }
    return NULL;
}

int main(int argc, char **argv)
{
    int provided;
    pthread_t threads[THREADS];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    join_world();
    for (long thread = 0; thread < THREADS; thread++)
        CHECK(pthread_create(&threads[thread], NULL, exchange, (void *)thread) == 0);
    for (int thread = 0; thread < THREADS; thread++) {
        pthread_join(threads[thread], NULL);
        MPI_Wait(&handed_over[thread], MPI_STATUS_IGNORE);
    }
    MPI_Barrier(WORLD);
    CHECK(pthread_create(&threads[0], NULL, late_sender, NULL) == 0);
    pthread_join(threads[0], NULL);
    return MPI_Finalize();
}
