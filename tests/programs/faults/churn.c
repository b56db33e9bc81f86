/* Usage: churn MODE BLOCK_KIB BLOCKS ROUNDS. Prints its own count of page faults, and its seconds.
 * With OpenMP, every thread does the same. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "../measured/spin.h"

enum { PAGE_BYTES = 4096, MOST_BLOCKS = 1024 };

static size_t block_bytes;
static int block_count;

APART static void radiate(int by_mmap)
{
    volatile char *blocks[MOST_BLOCKS];
    for (int i = 0; i < block_count; i++) {
        blocks[i] = by_mmap ? mmap(NULL, block_bytes, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                            : malloc(block_bytes);
        for (size_t at = 0; at < block_bytes; at += PAGE_BYTES)
            blocks[i][at] = 1; /* the faulting line */
    }
    for (int i = 0; i < block_count; i++)
        if (by_mmap)
            munmap((void *)blocks[i], block_bytes);
        else
            free((void *)blocks[i]);
}

APART static void advect(void)
{
    spin(0.001);
}

int main(int count, char **words)
{
    if (count != 5)
        return 2;
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    block_bytes = strtoul(words[2], NULL, 10) * 1024;
    block_count = (int)strtol(words[3], NULL, 10);
    double start = wall_seconds();
#ifdef _OPENMP
#pragma omp parallel
#endif
    for (long round = strtol(words[4], NULL, 10); round > 0; round--) {
        radiate(strcmp(words[1], "mmap") == 0);
        advect();
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("faults %ld\nseconds %f\n", usage.ru_minflt, wall_seconds() - start);
    return 0;
}
