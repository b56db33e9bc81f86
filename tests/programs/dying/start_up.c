/* Stands in for libraries that raise floating-point exceptions as they start. Not every release of
 * the real ones does. */
#include <math.h>

/* Returns 0 if the results are those that it would get without traps. */
static int probe(void)
{
    volatile double zero = 0, huge = 1e300;
    volatile double invalid = zero / zero, infinite = 1 / zero, overflowed = huge * huge;
    return !(isnan(invalid) && isinf(infinite) && isinf(overflowed));
}

__attribute__((constructor)) static void on_load(void)
{
    probe();
}

__attribute__((noinline)) int H5_init_library(void)
{
    return probe() ? -1 : 0;
}

/* A tail call, which leaves no frame. */
int H5open(void)
{
    return H5_init_library();
}

int nc_create(const char *path, int mode, int *file)
{
    (void)path, (void)mode;
    return *file = probe();
}

int MPI_Init(int *count, char ***words)
{
    (void)count, (void)words;
    return probe();
}

int MPI_Finalize(void)
{
    return 0;
}
