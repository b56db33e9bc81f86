/* Workers' regions and samples inside two regions of the main thread. */
#include <hookline.h>

#include "delay.h"

__attribute__((noinline)) static void kernel(void)
{
#pragma omp parallel num_threads(2)
    {
        hookline_begin("part");
        slow_work(0.05);
        hookline_end("part");
    }
    sink = 0;
}

__attribute__((noinline)) static void phase(const char *name)
{
    double start = now();
    hookline_begin(name);
    kernel();
    hookline_end(name);
    printf("%s %f\n", name, now() - start);
}

int main(void)
{
    for (int round = 0; round < 2; round++) {
        phase("first");
        phase("second");
    }
    return 0;
}
