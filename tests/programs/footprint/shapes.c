/* Memory of a known shape over time, and stacks of a known depth. */
#include <hookline.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../measured/spin.h"

enum { MB = 1000000, STEPS = 40 };

static void *volatile kept;

/* A macro, so that the work is that of the function that names it. */
#define FILL(bytes) (kept = malloc(bytes), kept = memset(kept, 1, bytes))

APART static void load_mesh(void)
{
    FILL(120UL * MB);
}

APART static void build_matrix(void)
{
    FILL(60UL * MB);
}

APART static void use_scratch(void)
{
    FILL(90UL * MB);
    free(kept);
}

APART static void keep_history(void)
{
    FILL(2UL * MB);
}

static void jumps(void)
{
    load_mesh();
    hookline_begin("assembly");
    build_matrix();
    hookline_end("assembly");
    spin(0.1);
    use_scratch();
    spin(0.6);
}

static void leak(void)
{
    load_mesh();
    for (int step = 0; step < STEPS; step++) {
        keep_history();
        usleep(20000);
    }
}

static void fill_slowly(void)
{
    kept = malloc(2UL * MB * STEPS);
    for (size_t step = 0; step < STEPS; step++) {
        memset((char *)kept + 2UL * MB * step, 1, 2UL * MB);
        usleep(20000);
    }
}

APART static int recurse(int depth)
{
    volatile char frame[1000];
    frame[0] = 1;
    return depth ? recurse(depth - 1) + frame[0] : 0;
}

/* Only its far end is touched. */
APART static void *use_big_array(void *unused)
{
    volatile char array[3 * MB];
    array[0] = 1;
    return array[0] ? unused : NULL;
}

static void stacks(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 16 << 20);
    pthread_create(&thread, &attributes, use_big_array, NULL);
    pthread_join(thread, NULL);
    recurse(2000);
    spin(0.15);
}

int main(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        if (!strcmp(words[i], "jumps"))
            jumps();
        else if (!strcmp(words[i], "leak"))
            leak();
        else if (!strcmp(words[i], "fill"))
            fill_slowly();
        else if (!strcmp(words[i], "stacks"))
            stacks();
        else
            raise(SIGKILL);
    }
    return 0;
}
