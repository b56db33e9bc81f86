/* One rank of an imitated job, which needs no MPI. It ends in the way that its arguments name. */
#include <hookline.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../measured/spin.h"

static int *volatile nowhere;
static volatile int sink;

APART static void busy_work(void)
{
    spin(0.06);
}

APART static void wait_for_input(void)
{
    char byte;
    puts("ready");
    fflush(stdout);
    sink = (int)read(STDIN_FILENO, &byte, 1); /* wait */
}

/* Each line tells the time at which so many steps were complete. */
APART static void step_for_ever(void)
{
    for (long steps = 1;; steps++) {
        hookline_begin("step");
        spin(0.0005);
        hookline_end("step");
        dprintf(STDOUT_FILENO, "%ld %f\n", steps, wall_seconds());
        usleep(4000);
    }
}

APART static void culprit(const char *way, const char *detail)
{
    if (strcmp(way, "segv") == 0)
        *nowhere = 1; /* segv */
    if (strcmp(way, "exit") == 0)
        exit((int)strtol(detail, NULL, 10)); /* exit */
    if (strcmp(way, "abort") == 0)
        hookline_abort(detail); /* abort */
    if (strcmp(way, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(way, "exec") == 0)
        execl(detail, detail, (char *)NULL);
    if (strcmp(way, "steps") == 0)
        step_for_ever();
    sink = 0;
}

/* Usage: rank [work] [wait] WAY [DETAIL] */
int main(int argc, char **argv)
{
    char **word = argv + 1;
    hookline_begin("solve");
    for (; word < argv + argc - 1; word++) {
        if (strcmp(*word, "work") == 0)
            busy_work();
        else if (strcmp(*word, "wait") == 0)
            wait_for_input();
        else
            break;
    }
    culprit(word[0], word[1] ? word[1] : "");
    hookline_end("solve");
    return 0;
}
