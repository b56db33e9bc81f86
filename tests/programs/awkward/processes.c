/* Starts, replaces and waits for processes. */
#include "scenario.h"

#include <spawn.h>

NOINLINE static void before_exec(void)
{
    spin(40);
}

NOINLINE static void worker_work(void)
{
    spin(70);
}

/* One more argument for each link of the chain. */
static void exec_chain(void)
{
    if (arguments[2] && arguments[3]) {
        busy_work();
        return;
    }
    before_exec();
    execl(arguments[0], arguments[0], "exec_chain", "1", arguments[2], NULL);
}

static volatile sig_atomic_t child_signals;

static void count_child(int number)
{
    child_signals++;
}

static void reap_all(void)
{
    signal(SIGCHLD, count_child);
    busy_work();
    SHOW(child_signals);
    if (fork() == 0) {
        spin(15);
        _exit(0);
    }
    int reaped = 0;
    while (waitpid(-1, NULL, __WALL) > 0)
        reaped++;
    SHOW(errno == ECHILD);
    SHOW(reaped);
    SHOW(child_signals);
}

static void spawn(void)
{
    char *command[] = {"/bin/sh", "-c", "echo child; exit 5", NULL};
    pid_t child = vfork();
    if (child == 0) {
        execv(command[0], command);
        _exit(1);
    }
    SHOW(status_of(child));
    if ((child = vfork()) == 0)
        _exit(6);
    SHOW(status_of(child));
    REQUIRE(posix_spawn(&child, command[0], NULL, NULL, command, environ) == 0);
    SHOW(status_of(child));
    SHOW(posix_spawn(&child, "./missing", NULL, NULL, command, environ));
    busy_work();
}

static void workers(void)
{
    for (int i = 0; i < 2; i++)
        if (fork() == 0) {
            worker_work();
            exit(0);
        }
    busy_work();
    busy_work();
    for (int status; wait(&status) > 0;)
        SHOW(status);
}

/* The daemon goes on when its input ends, which a test delays until its parent has gone. */
static void daemonise(void)
{
    REQUIRE(daemon(0, 1) == 0);
    while (getchar() != EOF)
        continue;
    busy_work();
}

int main(int count, char **words)
{
    static const struct scenario all[] = {
        {"exec_chain", exec_chain}, {"reap_all", reap_all},   {"spawn", spawn},
        {"workers", workers},       {"daemonise", daemonise}, {0},
    };
    return run_scenario(words, all);
}
