/* Takes a step for each line of its input, and says so: t prints the timers, c crashes. */
#include <hookline.h>
#include <stdio.h>
#include <time.h>

static volatile int *volatile nowhere;

__attribute__((noinline)) static void crash(void)
{
    *nowhere = 1;
}

int main(void)
{
    char line[16];
    do {
        for (int i = 0; i < 1000; i++) {
            hookline_begin("step");
            hookline_end("step");
        }
        for (clock_t end = clock() + CLOCKS_PER_SEC / 100; clock() < end;)
            continue;
        puts("stepped");
        fflush(stdout);
        if (!fgets(line, sizeof line, stdin))
            return 7;
        if (line[0] == 't')
            hookline_print_timers();
    } while (line[0] != 'c');
    crash();
}
