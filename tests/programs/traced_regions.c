/* Usage: traced_regions COUNT [kill]. Two threads each enter that many regions within one. */
#include <hookline.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

static long count;

static void *work(void *should_die)
{
    hookline_begin("outer");
    for (long i = 0; i < count; i++) {
        hookline_begin("inner");
        hookline_end("inner");
    }
    if (should_die)
        raise(SIGKILL);
    hookline_end("outer");
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    count = strtol(argv[1], NULL, 10);
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    work(argc > 2 ? argv[2] : NULL);
    return 0;
}
