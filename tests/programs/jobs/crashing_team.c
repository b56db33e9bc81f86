/* One thread crashes while another would go on to print. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static int *volatile nowhere;

static void *culprit(void *unused)
{
    *nowhere = 1;
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, culprit, NULL);
    sleep(2);
    puts("went on");
    return fflush(stdout);
}
