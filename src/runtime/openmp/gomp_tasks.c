/* Tasks in GCC's runtime, which a thread runs while it is in a barrier. That time is work.
 *
 * The runtime copies a task's data and writes into it, so nothing of ours can travel there. Each
 * body gets one of a fixed set of functions instead, which knows it by its number. */
#include <stdatomic.h>

#include "format/hash.h"
#include "runtime/core/export.h"
#include "runtime/core/internal.h"
#include "runtime/openmp/gomp_runtime.h"

typedef void task_body(void *data);

enum { BODY_LIMIT = 512 };

static task_body *_Atomic bodies[BODY_LIMIT];

__attribute__((noinline)) static void run_task(void *data, unsigned number)
{
    uint64_t interrupted = hookline_internal_task_begin();
    bodies[number](data);
    hookline_internal_task_end(interrupted);
}

// clang-format off
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) EIGHT(X, n##0) EIGHT(X, n##1) EIGHT(X, n##2) EIGHT(X, n##3) \
                         EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
#define EACH_OCTAL_NUMBER(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01) SIXTY_FOUR(X, 02) \
    SIXTY_FOUR(X, 03) SIXTY_FOUR(X, 04) SIXTY_FOUR(X, 05) SIXTY_FOUR(X, 06) SIXTY_FOUR(X, 07)
#define DEFINE_RUNNER(number) static void run_task_##number(void *data) { run_task(data, number); }
#define NAME_RUNNER(number) run_task_##number,
EACH_OCTAL_NUMBER(DEFINE_RUNNER)
static task_body *const runners[BODY_LIMIT] = {EACH_OCTAL_NUMBER(NAME_RUNNER)};
// clang-format on

/* When all are given away, the body itself. */
static task_body *runner_for(task_body *body)
{
    size_t first = hash_word(0, (uintptr_t)body);
    for (size_t probe = 0; probe < BODY_LIMIT; probe++) {
        size_t number = (first + probe) % BODY_LIMIT;
        task_body *found = bodies[number];
        if ((!found && atomic_compare_exchange_strong(&bodies[number], &found, body)) ||
            found == body)
            return runners[number];
    }
    return body;
}

/* Each argument takes a word, and there are at most this many, whatever the compiler's version. */
#define WORDS long a, long b, long c, long d, long e, long f, long g, long h, long i, long j

#define WRAP_TASK(name)                                                                            \
    EXPORT void name(task_body *body, WORDS)                                                       \
    {                                                                                              \
        const struct gomp_runtime *runtime = gomp_runtime_for((const void *)body);                 \
        GOMP_NEXT(runtime, name)                                                                   \
        (runtime->measured ? runner_for(body) : body, a, b, c, d, e, f, g, h, i, j);               \
        __asm__ volatile(""); /* a tail call would write to words that the caller did not pass */  \
    }

WRAP_TASK(GOMP_task)
WRAP_TASK(GOMP_taskloop)
WRAP_TASK(GOMP_taskloop_ull)
