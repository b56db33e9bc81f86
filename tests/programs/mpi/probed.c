/* Makes known calls between two lines of input, so that a tracer can come and go around them. */
#include <mpi.h>
#include <stdio.h>

#ifdef REGIONS
#include <hookline.h>
#else
#define hookline_begin(name)
#define hookline_end(name)
#endif

static void await(const char *state)
{
    puts(state);
    fflush(stdout);
    getchar();
}

__attribute__((noinline)) static void leaky(void)
{
    MPI_Comm copy;
    for (int i = 0; i < 7; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &copy);
}

__attribute__((noinline)) static void tidy(void)
{
    MPI_Comm part;
    for (int i = 0; i < 3; i++) {
        MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &part);
        MPI_Comm_free(&part);
    }
    MPI_Comm_split(MPI_COMM_WORLD, MPI_UNDEFINED, 0, &part);
}

int main(int argc, char **argv)
{
    MPI_Comm early;
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_WORLD, &early);
    await("ready");
    MPI_Comm_free(&early);
    for (int i = 0; i < 25; i++) {
        hookline_begin("step");
        MPI_Barrier(MPI_COMM_WORLD);
        hookline_end("step");
    }
    for (int i = 0, found; i < 1000; i++)
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    leaky();
    tidy();
    await("done");
    return MPI_Finalize();
}
