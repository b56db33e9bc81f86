/* An MPI that is neither Open MPI nor MPICH. Its handles are small numbers. */
#ifndef HOOKLINE_TESTS_UNKNOWN_H
#define HOOKLINE_TESTS_UNKNOWN_H

int MPI_Init(int *argc, char ***argv);
int MPI_Comm_rank(long communicator, int *rank);
int MPI_Sendrecv(const void *outgoing, int send_count, long send_type, int destination,
                 int send_tag, void *incoming, int receive_count, long receive_type, int source,
                 int receive_tag, long communicator, void *status);
int MPI_Finalize(void);

#endif
