/* Does every kind of thing in a paused phase and in a measured one, and prints the seconds of the
 * measured one: wall, then CPU. */
#include <fcntl.h>
#include <hookline.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static void *volatile block;

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static inline __attribute__((always_inline)) void work(const char *name, size_t pages)
{
    for (int i = 0; i < 5; i++) {
        hookline_begin(name);
        hookline_begin("both");
        hookline_end("both");
        hookline_end(name);
    }
    int file = open(name, O_WRONLY | O_CREAT, 0600);
    if (write(file, "12345", 5) != 5 || close(file) != 0)
        abort();
#pragma omp parallel num_threads(2)
    for (double end = seconds(CLOCK_THREAD_CPUTIME_ID) + 0.1;
         seconds(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
    usleep(100000);
    char *memory = mmap(NULL, pages * 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pages * 4096, MADV_NOHUGEPAGE);
    memset(memory, 1, pages * 4096);
    munmap(memory, pages * 4096);
}

APART static void hidden(void)
{
    work("hidden", 5000);
}

APART static void shown(void)
{
    work("shown", 1000);
    block = malloc(1 << 20);
}

int main(void)
{
    hookline_begin("across");
    hookline_pause();
    hidden();
    double wall = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    hookline_resume();
    hookline_resume();
    shown();
    hookline_pause();
    printf("%f %f\n", seconds(CLOCK_MONOTONIC) - wall, seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu);
    hookline_pause();
    free(block);
    hidden();
    hookline_end("across");
    return 0;
}
