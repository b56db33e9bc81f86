/* Causes known numbers of events on each thread, and prints their sums as "NAME COUNT". */
#include <fcntl.h>
#include <hookline.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "../measured/spin.h"

enum { PAGE_BYTES = 4096, PAGES = 200, ROUNDS = 100, NAPS = 200 };

APART static void touch(void)
{
    size_t bytes = (size_t)PAGES * PAGE_BYTES;
    volatile char *block =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t at = 0; at < bytes; at += PAGE_BYTES)
        block[at] = 1;
    munmap((void *)block, bytes);
}

APART static double compute(void)
{
    return spin(0.002);
}

APART static int nap(void)
{
    int whole_naps = 0;
    for (int i = 0; i < NAPS; i++)
        whole_naps += usleep(500) == 0;
    return whole_naps;
}

int main(void)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    int faults = 0, naps = 0;
    double seconds = 0;
#ifdef _OPENMP
#pragma omp parallel reduction(+ : faults, naps, seconds)
#endif
    {
        for (int round = 0; round < ROUNDS; round++) {
            hookline_begin("touching");
            touch();
            hookline_end("touching");
            faults += PAGES;
            hookline_begin("computing");
            seconds += compute();
            hookline_end("computing");
        }
        naps += nap();
    }
    printf("faults %d\nnaps %d\nseconds %f\ndescriptor %d\n", faults, naps, seconds,
           open("/dev/null", O_RDONLY));
    return 0;
}
