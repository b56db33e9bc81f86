/* The start of parallel regions in GCC's runtime, which has no tool interface. */
#include <stdint.h>

#include "runtime/core/export.h"
#include "runtime/core/internal.h"
#include "runtime/preload/real_symbol.h"

typedef void outlined_body(void *data);

struct region {
    void *first_word; /* of the data, where GOMP_parallel_reductions looks for its reductions */
    outlined_body *body;
    void *data;
    struct team *team;
};

static void work(void *argument)
{
    const struct region *region = argument;
    struct team *previous = hookline_internal_team_enter(region->team);
    region->body(region->data);
    hookline_internal_team_enter(previous);
}

#define CALL_SITE                                                                                  \
    ((struct call_site){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),  \
                        *(uintptr_t *)__builtin_frame_address(0)})

#define UNPACK(...) __VA_ARGS__

/* Most return nothing; passing on what is in the result's register does them no harm. */
#define WRAP(name, first_word, parameters, arguments)                                              \
    static struct real_symbol real_##name = {#name, NULL};                                         \
    REAL_SYMBOL_FIND_AT_LOAD(real_##name)                                                          \
    EXPORT unsigned name(outlined_body *body, void *data, UNPACK parameters)                       \
    {                                                                                              \
        __typeof__(name) *next = real_symbol_for(&real_##name, (const void *)body);                \
        struct region region = {first_word, body, data, hookline_internal_team_open(CALL_SITE)};   \
        unsigned result = next(work, &region, UNPACK arguments);                                   \
        hookline_internal_team_close(region.team);                                                 \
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
