/* Prints every call with its arguments, so that a changed or an added one shows. */
#include <stdio.h>

#include "unknown.h"

int MPI_Init(int *argc, char ***argv)
{
    printf("init %d\n", *argc);
    return 0;
}

int MPI_Comm_rank(long communicator, int *rank)
{
    printf("rank %ld\n", communicator);
    *rank = 0;
    return 0;
}

int MPI_Sendrecv(const void *outgoing, int send_count, long send_type, int destination,
                 int send_tag, void *incoming, int receive_count, long receive_type, int source,
                 int receive_tag, long communicator, void *status)
{
    printf("sendrecv %s %d %ld %d %d %s %d %ld %d %d %ld %p\n", (const char *)outgoing, send_count,
           send_type, destination, send_tag, (char *)incoming, receive_count, receive_type, source,
           receive_tag, communicator, status);
    return 77;
}

int MPI_Finalize(void)
{
    puts("finalize");
    return 0;
}
