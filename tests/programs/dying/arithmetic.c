/* Usage: arithmetic PLACE KIND. Raises a floating-point exception, and prints the result. */
#include "../awkward/scenario.h"

#include <fenv.h>
#include <omp.h>

NOINLINE static void culprit(void)
{
    static const struct {
        const char *kind;
        double above, below;
    } divisions[] = {{"invalid", 0, 0},           {"zero", 1, 0},
                     {"overflow", 1e300, 1e-300}, {"underflow", 1e-300, 1e300},
                     {"inexact", 1, 3},           {"none", 4, 2}};
    size_t i = 0;
    while (strcmp(divisions[i].kind, arguments[2]) != 0)
        i++;
    volatile double above = divisions[i].above, below = divisions[i].below;
    volatile double result = above / below; /* HERE */
    printf("%g\n", result);
}

static void own_traps(void)
{
    feenableexcept(strcmp(arguments[2], "inexact") ? FE_ALL_EXCEPT & ~FE_INEXACT : FE_INEXACT);
    culprit();
}

static void *culprit_thread(void *result)
{
    culprit();
    return result;
}

static void on_pthread(void)
{
    in_thread(culprit_thread);
}

static void on_worker(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
        culprit();
}

/* Each is there if the test links its library. */
int H5open(void) __attribute__((weak));
int nc_create(const char *path, int mode, int *file) __attribute__((weak));
int MPI_Init(int *count, char ***words) __attribute__((weak));
int MPI_Finalize(void) __attribute__((weak));

static void after_start_up(const char *library, int status)
{
    printf("%s started with %d\n", library, status);
    culprit();
}

static void after_hdf5(void)
{
    after_start_up("HDF5", H5open());
}

static void after_netcdf(void)
{
    enum { NETCDF4 = 0x1000 };
    int file;
    after_start_up("netCDF", nc_create("out.nc", NETCDF4, &file));
}

static void after_mpi(void)
{
    after_start_up("MPI", MPI_Init(NULL, NULL));
    MPI_Finalize();
}

int main(int count, char **words)
{
    static const struct scenario places[] = {{"main", culprit},       {"own_traps", own_traps},
                                             {"pthread", on_pthread}, {"worker", on_worker},
                                             {"HDF5", after_hdf5},    {"netCDF", after_netcdf},
                                             {"MPI", after_mpi},      {0}};
    return count == 3 ? run_scenario(words, places) : 99;
}
