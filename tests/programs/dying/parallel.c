/* Parallel regions of every form for which GCC's runtime has an entry point, and faults in them. */
#include "../awkward/scenario.h"

#include <omp.h>

void hookline_begin(const char *name) __attribute__((weak));
void hookline_end(const char *name) __attribute__((weak));

static volatile int *volatile nowhere;
static volatile int sink;

NOINLINE static void culprit(void)
{
    *nowhere = 1; /* HERE */
    sink = 0;
}

NOINLINE static void starter(void)
{
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
        culprit();
    sink = 0;
}

NOINLINE static void nested(void)
{
    omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
        starter();
    sink = 0;
}

enum { COUNT = 100 };
static int visits[COUNT];

static void show_visits(void)
{
    long sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += (long)visits[i] * (i + 1);
    SHOW(sum);
}

#define PRAGMA(text) _Pragma(#text)
#define LOOP(...)                                                                                  \
    PRAGMA(omp parallel for num_threads(3) schedule(__VA_ARGS__))                                  \
    for (int i = 5; i < COUNT; i += 3)                                                             \
        visits[i] += omp_get_num_threads();                                                        \
    show_visits()

/* Today's compilers divide static loops themselves, so this one is called as they once did. */
void GOMP_parallel_loop_static(void (*body)(void *), void *data, unsigned threads, long start,
                               long end, long step, long chunk, unsigned flags);
_Bool GOMP_loop_static_next(long *start, long *end);
void GOMP_loop_end_nowait(void);

static void static_body(void *counts)
{
    for (long start, end; GOMP_loop_static_next(&start, &end);)
        for (long i = start; i < end; i += 3)
            ((int *)counts)[i] += omp_get_thread_num();
    GOMP_loop_end_nowait();
}

static void forms(void)
{
    LOOP(static);
    LOOP(monotonic : dynamic, 2);
    LOOP(monotonic : guided, 2);
    LOOP(monotonic : runtime);
    LOOP(nonmonotonic : dynamic, 2);
    LOOP(nonmonotonic : guided, 2);
    LOOP(nonmonotonic : runtime);
    LOOP(runtime);
    GOMP_parallel_loop_static(static_body, visits, 3, 5, COUNT, 3, 2, 0);
#pragma omp parallel sections num_threads(3)
    {
#pragma omp section
        visits[0]++;
#pragma omp section
        visits[1]++;
    }
    show_visits();
    long total = 0;
#pragma omp parallel num_threads(3) reduction(task, + : total)
    for (int i = 0; i < COUNT; i++) {
#pragma omp task in_reduction(+ : total)
        total += i;
    }
    SHOW(total);
}

int main(int count, char **words)
{
    static const struct scenario scenarios[] = {
        {"starter", starter}, {"nested", nested}, {"forms", forms}, {0}};
    if (hookline_begin)
        hookline_begin("dynamics");
    int status = count > 1 ? run_scenario(words, scenarios) : 99;
    if (hookline_end)
        hookline_end("dynamics");
    return status;
}
