/* Usage: crowd THREADS CORE. One or two threads stay busy on that core for a second. */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

#include "../measured/spin.h"

static void *work(void *unused)
{
    for (double start = wall_seconds(); wall_seconds() < start + 1;)
        spin(0.001);
    return unused;
}

int main(int count, char **words)
{
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET(strtoul(words[count - 1], NULL, 10), &mask);
    sched_setaffinity(0, sizeof mask, &mask);
    pthread_t second;
    int has_second = words[1][0] == '2' && pthread_create(&second, NULL, work, NULL) == 0;
    work(NULL);
    return has_second ? pthread_join(second, NULL) : 0;
}
