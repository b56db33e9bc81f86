/* Uses MPI and OpenMP only if it was linked with them. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv) __attribute__((weak));
void omp_set_lock(void *lock) __attribute__((weak));

static int (*volatile starter)(int *, char ***) = MPI_Init;

int main(void)
{
    printf("%s\n", MPI_Init || starter || omp_set_lock ? "parallel" : "ok");
    return 0;
}
