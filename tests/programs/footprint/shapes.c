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

/* The same helper touches the pages of every stage. */
APART static void fill_for_a_while(void)
{
    for (int step = 0; step < STEPS / 4; step++) {
        keep_history();
        spin(0.012);
    }
}

#define STAGE(name)                                                                                \
    APART static void name(void)                                                                   \
    {                                                                                              \
        fill_for_a_while();                                                                        \
        kept = NULL;                                                                               \
    }

STAGE(read_grid)
STAGE(read_fields)
STAGE(find_neighbours)
STAGE(make_tables)

static void stages(void)
{
    read_grid();
    read_fields();
    find_neighbours();
    make_tables();
}

static void hold_and_free(useconds_t work_us)
{
    enum { BLOCKS = 100 };
    void *blocks[BLOCKS];
    for (int step = 0; step < BLOCKS; step++) {
        keep_history();
        blocks[step] = kept;
        usleep(9000);
    }
    usleep(work_us);
    for (int step = 0; step < BLOCKS; step++)
        free(blocks[step]);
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
        else if (!strcmp(words[i], "stages"))
            stages();
        else if (!strcmp(words[i], "hold"))
            hold_and_free(0);
        else if (!strcmp(words[i], "hold-and-work"))
            hold_and_free(100000);
        else if (!strcmp(words[i], "mesh"))
            load_mesh();
        else if (!strcmp(words[i], "exec"))
            execv("/proc/self/exe", words + i);
        else if (!strcmp(words[i], "stacks"))
            stacks();
        else
            raise(SIGKILL);
    }
    return 0;
}
