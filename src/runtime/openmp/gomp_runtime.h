/* The entry points of the copy of GCC's OpenMP runtime that serves a caller. */
#ifndef HOOKLINE_RUNTIME_GOMP_RUNTIME_H
#define HOOKLINE_RUNTIME_GOMP_RUNTIME_H

#include <stdbool.h>

// clang-format off
#define GOMP_ENTRIES(X)                                                                            \
    X(GOMP_parallel) X(GOMP_parallel_reductions) X(GOMP_parallel_sections)                         \
    X(GOMP_parallel_loop_static) X(GOMP_parallel_loop_dynamic) X(GOMP_parallel_loop_guided)        \
    X(GOMP_parallel_loop_nonmonotonic_dynamic) X(GOMP_parallel_loop_nonmonotonic_guided)           \
    X(GOMP_parallel_loop_runtime) X(GOMP_parallel_loop_nonmonotonic_runtime)                       \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)                                               \
    X(GOMP_barrier) X(GOMP_barrier_cancel) X(GOMP_loop_end) X(GOMP_loop_end_cancel)                \
    X(GOMP_sections_end) X(GOMP_sections_end_cancel)                                               \
    X(GOMP_single_copy_start) X(GOMP_single_copy_end)                                              \
    X(GOMP_task) X(GOMP_taskloop) X(GOMP_taskloop_ull)                                             \
    X(GOMP_taskwait) X(GOMP_taskwait_depend) X(GOMP_taskgroup_end)                                 \
    X(GOMP_critical_start) X(GOMP_critical_name_start) X(GOMP_atomic_start) X(GOMP_ordered_start)  \
    X(omp_get_thread_num) X(omp_get_num_threads)                                                   \
    X(omp_set_lock) X(omp_set_lock_) X(omp_set_nest_lock) X(omp_set_nest_lock_)                    \
    X(omp_test_lock) X(omp_test_lock_) X(omp_test_nest_lock) X(omp_test_nest_lock_)
// clang-format on

#define GOMP_ENTRY_NUMBER(name) ENTRY_##name,
enum gomp_entry { GOMP_ENTRIES(GOMP_ENTRY_NUMBER) GOMP_ENTRY_COUNT };

struct gomp_runtime {
    /* False for LLVM's and Intel's runtime, which have these names too but report through OMPT. */
    bool measured;
    void *entries[GOMP_ENTRY_COUNT];
};

#define GOMP_NEXT(runtime, name) ((__typeof__(name) *)(runtime)->entries[ENTRY_##name])

/* Inside the call instruction. */
#define GOMP_CALLER ((const char *)__builtin_return_address(0) - 1)

extern const struct gomp_runtime *gomp_at_load __attribute__((visibility("hidden")));

/* The copy that started the region in which the thread works, or NULL. */
extern _Thread_local const struct gomp_runtime *gomp_of_region;

const struct gomp_runtime *gomp_runtime_search(const void *caller);

/* `caller` is any address in the calling module. Never NULL, and not for signal handlers. */
static inline const struct gomp_runtime *gomp_runtime_for(const void *caller)
{
    return __builtin_expect(!!gomp_at_load, 1) ? gomp_at_load : gomp_runtime_search(caller);
}

#endif
