/* On two ranks: messages of every kind from rank 0 to rank 1. Each scene has a tag of its own, and
 * within a scene the sizes tell the messages apart. */
#include <hookline.h>
#include <mpi.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

static int rank;
static char first[64], second[64];

static void send(int bytes, int tag, MPI_Comm communicator)
{
    MPI_Send(first, bytes, MPI_BYTE, 1, tag, communicator);
}

static void completed_in_reverse(void)
{
    MPI_Request requests[2];
    if (rank == 0) {
        send(8, 1, WORLD);
        send(4, 1, WORLD);
        return;
    }
    MPI_Irecv(first, 64, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
    MPI_Irecv(second, 64, MPI_BYTE, 0, 1, WORLD, &requests[1]);
    MPI_Wait(&requests[1], IGNORE);
    MPI_Waitall(1, requests, MPI_STATUSES_IGNORE);
}

static void persistent(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Send_init(first, 16, MPI_BYTE, 1, 2, WORLD, &request);
    else
        MPI_Recv_init(first, 64, MPI_BYTE, MPI_ANY_SOURCE, 2, WORLD, &request);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Request_free(&request);
}

static void two_communicators(void)
{
    MPI_Comm one, other;
    MPI_Request request;
    MPI_Message message;
    MPI_Comm_dup(WORLD, &one);
    MPI_Comm_dup(WORLD, &other);
    if (rank == 0) {
        MPI_Isend(second, 8, MPI_BYTE, 1, 3, one, &request);
        send(4, 3, other);
        MPI_Wait(&request, IGNORE);
    } else {
        MPI_Recv(first, 64, MPI_BYTE, 0, 3, other, IGNORE);
        MPI_Mprobe(0, MPI_ANY_TAG, one, &message, IGNORE);
        MPI_Mrecv(first, 64, MPI_BYTE, &message, IGNORE);
    }
    MPI_Comm_free(&one);
    MPI_Comm_free(&other);
}

static void polled(void)
{
    MPI_Request request;
    int done = 0;
    if (rank == 1)
        MPI_Irecv(first, 64, MPI_BYTE, 0, 6, WORLD, &request);
    for (int i = 0; rank == 1 && i < 5000; i++)
        MPI_Test(&request, &done, IGNORE);
    MPI_Barrier(WORLD);
    if (rank == 0)
        send(1, 6, WORLD);
    while (rank == 1 && !done)
        MPI_Test(&request, &done, IGNORE);
}

/* Only the sender pauses, over two of three messages. */
static void paused(void)
{
    if (rank == 1) {
        for (int i = 0; i < 3; i++)
            MPI_Recv(first, 64, MPI_BYTE, 0, 7, WORLD, IGNORE);
        return;
    }
    hookline_pause();
    hookline_begin("unseen");
    send(3, 7, WORLD);
    send(2, 7, WORLD);
    hookline_end("unseen");
    hookline_begin("resumed");
    hookline_resume();
    send(1, 7, WORLD);
    hookline_end("resumed");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    hookline_begin("scenes");
    completed_in_reverse();
    persistent();
    two_communicators();
    MPI_Sendrecv(first, 2, MPI_BYTE, 1 - rank, 4 + rank, second, 64, MPI_BYTE, 1 - rank, 5 - rank,
                 WORLD, IGNORE);
    MPI_Sendrecv(first, 2, MPI_BYTE, MPI_PROC_NULL, 0, second, 2, MPI_BYTE, MPI_PROC_NULL, 0, WORLD,
                 IGNORE);
    polled();
    paused();
    hookline_end("scenes");
    return MPI_Finalize();
}
