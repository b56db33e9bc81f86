/* Work that takes long, or waits for other nodes, is left to a process of its own. As the keeper's
 * child it raises no SIGCHLD in the program, and its CPU time is not the program's. */
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

#include "keeper/keeper.h"

bool assistant_start(const char *const *arguments, int output, int errors)
{
    signal(SIGCHLD, SIG_IGN); /* no one waits for it */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    pid_t assistant;
    bool started =
        (output < 0 || posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) == 0) &&
        (errors < 0 || posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO) == 0) &&
        posix_spawn(&assistant, "/proc/self/exe", &actions, NULL, (char **)arguments, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started;
}
