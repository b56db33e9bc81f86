/* Enough of MPICH's interface for one rank. Its widest call prints what arrived. */
#include "one_rank_mpi.h"

#include <stdio.h>

int MPIR_Dup_fn;

static int answer(int *place, int value)
{
    *place = value;
    return 0;
}

int PMPI_Comm_rank(int communicator, int *rank)
{
    return answer(rank, 0);
}

int PMPI_Comm_group(int communicator, int *group)
{
    return answer(group, 1);
}

int PMPI_Win_get_group(int window, int *group)
{
    return answer(group, 1);
}

int PMPI_Comm_test_inter(int communicator, int *is_inter)
{
    return answer(is_inter, 0);
}

int PMPI_Group_size(int group, int *size)
{
    return answer(size, 1);
}

int PMPI_Group_rank(int group, int *rank)
{
    return answer(rank, 0);
}

int PMPI_Group_translate_ranks(int from, int count, const int *ranks, int to, int *translated)
{
    return answer(translated, 0);
}

int PMPI_Group_free(int *group)
{
    return 0;
}

int PMPI_Query_thread(int *level)
{
    return answer(level, 0);
}

int PMPI_Type_size_x(int type, long *bytes)
{
    *bytes = type >> 8 & 0xff;
    return 0;
}

int MPI_Init(int *argc, char ***argv)
{
    return 0;
}

int MPI_Finalize(void)
{
    return 0;
}

int MPI_Rget_accumulate(const void *origin, int count, int type, void *result, int result_count,
                        int result_type, int target, long offset, int target_count, int target_type,
                        int operation, int window, int *request)
{
    printf("%s %d %x %s %d %x %d %lx %d %x %d %d %d\n", (const char *)origin, count, type,
           (char *)result, result_count, result_type, target, offset, target_count, target_type,
           operation, window, *request);
    return answer(request, 14);
}
