/* Usage: timers SOLVE_SECONDS ASSEMBLE_SECONDS ASSEMBLE_CALLS [OUTPUT_SECONDS]
 * Prints each timer's total as it measured it. */
#include <hookline.h>
#include <stdlib.h>

#include "../measured/spin.h"

static double pass(double seconds)
{
    double start = wall_seconds();
    nanosleep(&(struct timespec){.tv_nsec = (long)(seconds * 1e9)}, NULL);
    return wall_seconds() - start;
}

static double timed(const char *name, double seconds)
{
    hookline_begin(name);
    double spent = pass(seconds);
    hookline_end(name);
    return spent;
}

int main(int count, char **words)
{
    double assemble = 0;
    hookline_begin("solve");
    double own = pass(strtod(words[1], NULL));
    for (long calls = strtol(words[3], NULL, 10); calls > 0; calls--)
        assemble += timed("assemble", strtod(words[2], NULL));
    if (count > 4) {
        double output = timed("output", strtod(words[4], NULL));
        printf("output %f\n", output);
        own += output;
    }
    hookline_end("solve");
    printf("solve %f\nassemble %f\n", own + assemble, assemble);
    return 0;
}
