/* Reads nothing, works a little on two threads, and allocates. */
#include "scenario.h"

static void *allocate(void *unused)
{
    for (long end = cpu_ms() + 20; cpu_ms() < end;)
        for (size_t bytes = 1; bytes < 100000; bytes += bytes / 8 + 1) {
            char *volatile block = malloc(bytes);
            block[bytes - 1] = 1;
            free(block);
        }
    return busy_thread(unused);
}

static void work(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, allocate, NULL) == 0);
    allocate(NULL);
    pthread_join(thread, NULL);
    pid_t child = fork();
    if (child == 0) {
        spin(15);
        _exit(3);
    }
    SHOW(status_of(child));
}

static void overrun(void)
{
    busy_work();
    volatile char *volatile block = malloc(8);
    block[8] = 1;
}

/* It waits for the end of its input, so that a test can act in mid-run. */
static void work_twice(void)
{
    busy_work();
    puts("ready");
    while (getchar() != EOF)
        continue;
    busy_work();
}

int main(int count, char **words)
{
    static const struct scenario all[] = {
        {"work", work}, {"once", busy_work}, {"overrun", overrun}, {"twice", work_twice}, {0}};
    return run_scenario(words, all);
}
