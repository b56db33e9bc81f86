/* Uses regions in the way that its first argument names. */
#include <hookline.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "spin.h"

static char **arguments;

PHASE(in_outer, 0.1)
PHASE(in_inner, 0.2)

static void nested(void)
{
    double start = wall_seconds();
    hookline_begin("outer");
    in_outer();
    double inner_start = wall_seconds();
    hookline_begin("inner");
    in_inner();
    usleep(100 * 1000);
    hookline_end("inner");
    double inner_s = wall_seconds() - inner_start;
    for (int i = 0; i < 1000; i++) {
        HOOKLINE_SCOPE("brief");
    }
    hookline_end("outer");
    printf("outer %f\ninner %f\n", wall_seconds() - start, inner_s);
}

/* The two names take turns, one for each level. */
static void descend(const char *name, const char *next, int levels)
{
    HOOKLINE_SCOPE(name);
    usleep(10 * 1000);
    if (levels > 1)
        descend(next, name, levels - 1);
}

static void recursive(void)
{
    double start = wall_seconds();
    descend("direct", "direct", 10);
    double middle = wall_seconds();
    descend("ping", "pong", 10);
    printf("direct %f\nping %f\n", middle - start, wall_seconds() - middle);
}

static void *count_calls(void *unused)
{
    HOOKLINE_SCOPE("worker");
    for (int i = 0; i < 5000; i++) {
        HOOKLINE_SCOPE("item");
    }
    return unused;
}

static void threads(void)
{
    for (int wave = 0; wave < 4; wave++) {
        pthread_t workers[50];
        for (int i = 0; i < 50; i++)
            pthread_create(&workers[i], NULL, count_calls, NULL);
        for (int i = 0; i < 50; i++)
            pthread_join(workers[i], NULL);
    }
}

static void call_numbered(int calls, int names)
{
    char name[32];
    for (int i = 0; i < calls; i++) {
        snprintf(name, sizeof name, "name %d", i % names);
        hookline_begin(name);
        hookline_end(name);
    }
}

static void reused_buffer(void)
{
    call_numbered(30, 3);
}

static void many_names(void)
{
    call_numbered(60000, 30000);
}

static void unbalanced(void)
{
    for (int i = 0; i < 100; i++) {
        hookline_begin("step");
        hookline_begin("forgotten");
        hookline_end("step");
        hookline_end("never begun");
    }
    hookline_begin("left open");
}

static void given_names(void)
{
    for (char **name = arguments; *name; name++) {
        HOOKLINE_SCOPE(*name);
        spin(0.02);
    }
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"nested", nested},          {"recursive", recursive},
                 {"threads", threads},        {"reused-buffer", reused_buffer},
                 {"many-names", many_names},  {"unbalanced", unbalanced},
                 {"given-names", given_names}};
    for (size_t i = 0; count > 1 && i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(words[1], modes[i].name) == 0) {
            arguments = words + 2;
            modes[i].run();
            return 0;
        }
    }
    return 1;
}
