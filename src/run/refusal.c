#include "run/refusal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "arch/clock.h"
#include "base/text.h"
#include "link/launch.h"

#define LET_OTHERS_SPEAK_NS NS_PER_S

/* The silent ranks hold back, or the launcher might kill the speaker before it has spoken. */
static int refuse(bool speaks, char *problem, int status)
{
    if (speaks)
        complain("%s", problem);
    else
        clock_sleep(LET_OTHERS_SPEAK_NS);
    free(problem);
    return status;
}

int refuse_once(char *problem, int status)
{
    return refuse(launch_detect().rank <= 0, problem, status);
}

/* Whoever binds a name that is made of the launch and the words speaks, and keeps it a while. */
int refuse_once_a_node(char *problem, int status)
{
    struct launch launch = launch_detect();
    if (!launch.key || launch.rank_count == 1)
        return refuse(true, problem, status);
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "hookline-refusal-%016" PRIx64,
             hash_bytes(launch.key, problem, strlen(problem)));
    int token = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (token < 0 || bind(token, (struct sockaddr *)&name, sizeof name) == 0 || errno != EADDRINUSE)
        complain("%s", problem);
    return refuse(false, problem, status);
}
