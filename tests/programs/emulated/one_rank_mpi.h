#ifndef HOOKLINE_TESTS_ONE_RANK_MPI_H
#define HOOKLINE_TESTS_ONE_RANK_MPI_H

enum { MPI_INT = 0x4c000405, MPI_DOUBLE = 0x4c00080b };

int MPI_Init(int *argc, char ***argv);
int MPI_Finalize(void);
int MPI_Rget_accumulate(const void *origin, int count, int type, void *result, int result_count,
                        int result_type, int target, long offset, int target_count, int target_type,
                        int operation, int window, int *request);

#endif
