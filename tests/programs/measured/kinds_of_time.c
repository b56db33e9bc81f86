/* User time, system time in calls, system time in page faults, and sleep: one function each. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spin.h"

PHASE(compute, 0.3)

APART static void read_zeros(void)
{
    static char buffer[1 << 20];
    int zeros = open("/dev/zero", O_RDONLY);
    double start = cpu_seconds();
    while (cpu_seconds() - start < 0.4 && read(zeros, buffer, sizeof buffer) > 0)
        continue;
    printf("read_zeros %f\n", cpu_seconds() - start);
    close(zeros);
}

APART static void touch_pages(void)
{
    enum { BYTES = 16 << 20, PAGE = 4096 };
    double start = cpu_seconds();
    while (cpu_seconds() - start < 0.3) {
        char *pages = mmap(NULL, BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (size_t at = 0; at < BYTES; at += PAGE)
            ((volatile char *)pages)[at] = 1;
        munmap(pages, BYTES);
    }
    printf("touch_pages %f\n", cpu_seconds() - start);
}

APART static void doze(void)
{
    double start = wall_seconds();
    usleep(1200 * 1000);
    printf("doze %f\n", wall_seconds() - start);
}

int main(void)
{
    compute();
    read_zeros();
    doze();
    touch_pages();
    return 0;
}
