/* Parallel regions and barriers in GCC's runtime, which has no tool interface. */
#include <stdint.h>

#include "runtime/core/export.h"
#include "runtime/core/internal.h"
#include "runtime/openmp/gomp_runtime.h"

typedef void outlined_body(void *data);
int omp_get_thread_num(void);
int omp_get_num_threads(void);

struct region {
    void *first_word; /* of the data, where GOMP_parallel_reductions looks for its reductions */
    outlined_body *body;
    void *data;
    struct team *team;
    const struct gomp_runtime *runtime;
};

static void work(void *argument)
{
    const struct region *region = argument;
    const struct gomp_runtime *runtime = region->runtime, *outer = gomp_of_region;
    uint32_t number = (uint32_t)GOMP_NEXT(runtime, omp_get_thread_num)();
    gomp_of_region = runtime;
    hookline_internal_team_join(region->team, number,
                                (uint32_t)GOMP_NEXT(runtime, omp_get_num_threads)());
    region->body(region->data);
    if (outer)
        gomp_of_region = outer;
    hookline_internal_team_wait(SYNC_BARRIER, NULL);
}

#define UNPACK(...) __VA_ARGS__

/* Most return nothing; passing on what is in the result's register does them no harm. The body
 * names the region, since the call may be a tail call. */
#define WRAP(name, first_word, parameters, arguments)                                              \
    EXPORT unsigned name(outlined_body *body, void *data, UNPACK parameters)                       \
    {                                                                                              \
        const struct gomp_runtime *runtime = gomp_runtime_for((const void *)body);                 \
        if (!runtime->measured)                                                                    \
            return GOMP_NEXT(runtime, name)(body, data, UNPACK arguments);                         \
        struct region region = {                                                                   \
            first_word, body, data,                                                                \
            hookline_internal_team_open(CALL_SITE_OF_THIS_FUNCTION, (const void *)body), runtime}; \
        unsigned result = GOMP_NEXT(runtime, name)(work, &region, UNPACK arguments);               \
        hookline_internal_team_close();                                                            \
        return result;                                                                             \
    }

#define WRAP_CHUNKED_LOOP(name)                                                                    \
    WRAP(name, NULL,                                                                               \
         (unsigned threads, long start, long end, long step, long chunk, unsigned flags),          \
         (threads, start, end, step, chunk, flags))

#define WRAP_LOOP(name)                                                                            \
    WRAP(name, NULL, (unsigned threads, long start, long end, long step, unsigned flags),          \
         (threads, start, end, step, flags))

WRAP(GOMP_parallel, NULL, (unsigned threads, unsigned flags), (threads, flags))
WRAP(GOMP_parallel_reductions, *(void **)data, (unsigned threads, unsigned flags), (threads, flags))
WRAP(GOMP_parallel_sections, NULL, (unsigned threads, unsigned count, unsigned flags),
     (threads, count, flags))
WRAP_CHUNKED_LOOP(GOMP_parallel_loop_static)
WRAP_CHUNKED_LOOP(GOMP_parallel_loop_dynamic)
WRAP_CHUNKED_LOOP(GOMP_parallel_loop_guided)
WRAP_CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_dynamic)
WRAP_CHUNKED_LOOP(GOMP_parallel_loop_nonmonotonic_guided)
WRAP_LOOP(GOMP_parallel_loop_runtime)
WRAP_LOOP(GOMP_parallel_loop_nonmonotonic_runtime)
WRAP_LOOP(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

/* One word in and one out serve them all, whether they use them or not. */
#define WRAP_WAIT(name, kind, passed_barrier)                                                      \
    EXPORT uintptr_t name(void *argument)                                                          \
    {                                                                                              \
        const struct gomp_runtime *runtime = gomp_runtime_for(GOMP_CALLER);                        \
        if (!runtime->measured)                                                                    \
            return GOMP_NEXT(runtime, name)(argument);                                             \
        hookline_internal_team_wait(kind, GOMP_CALLER);                                            \
        uintptr_t result = GOMP_NEXT(runtime, name)(argument);                                     \
        hookline_internal_team_resume(passed_barrier);                                             \
        return result;                                                                             \
    }

WRAP_WAIT(GOMP_barrier, SYNC_BARRIER, true)
WRAP_WAIT(GOMP_barrier_cancel, SYNC_BARRIER, true)
WRAP_WAIT(GOMP_loop_end, SYNC_BARRIER, true)
WRAP_WAIT(GOMP_loop_end_cancel, SYNC_BARRIER, true)
WRAP_WAIT(GOMP_sections_end, SYNC_BARRIER, true)
WRAP_WAIT(GOMP_sections_end_cancel, SYNC_BARRIER, true)
/* The thread that gets nothing runs the block, and meets the others at its end. */
WRAP_WAIT(GOMP_single_copy_start, SYNC_BARRIER, result != 0)
WRAP_WAIT(GOMP_single_copy_end, SYNC_BARRIER, true)
WRAP_WAIT(GOMP_taskwait, SYNC_TASKWAIT, false)
WRAP_WAIT(GOMP_taskwait_depend, SYNC_TASKWAIT, false)
WRAP_WAIT(GOMP_taskgroup_end, SYNC_TASKWAIT, false)
