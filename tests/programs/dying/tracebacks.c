/* Asks for tracebacks. */
#include "../awkward/scenario.h"

#include <hookline.h>

NOINLINE static void asks(void)
{
    errno = EDOM;
    hookline_traceback(); /* HERE */
    SHOW(errno == EDOM);
}

static void *asking_thread(void *result)
{
    asks();
    return result;
}

static void from_threads(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        REQUIRE(pthread_create(&threads[i], NULL, asking_thread, NULL) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void around_fork(void)
{
    asks();
    pid_t child = fork();
    asks();
    if (child == 0)
        _exit(0);
    SHOW(status_of(child));
}

static void aborts(void)
{
    printf("unfinished line");
    hookline_abort("negative depth"); /* HERE */
}

int main(int count, char **words)
{
    static const struct scenario scenarios[] = {{"asks", asks},
                                                {"from_threads", from_threads},
                                                {"around_fork", around_fork},
                                                {"aborts", aborts},
                                                {0}};
    hookline_begin("physics");
    int status = count > 1 ? run_scenario(words, scenarios) : 99;
    hookline_end("physics");
    return status;
}
