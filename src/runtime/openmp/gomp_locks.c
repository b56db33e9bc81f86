/* Critical sections and locks in GCC's runtime. */
#include "runtime/core/export.h"
#include "runtime/core/internal.h"
#include "runtime/openmp/gomp_runtime.h"

/* These cannot be tried. An unnamed one is known by its entry point. */
#define WRAP_SECTION(name, kind, lock)                                                             \
    EXPORT void name(void *argument)                                                               \
    {                                                                                              \
        const struct gomp_runtime *runtime = gomp_runtime_for(GOMP_CALLER);                        \
        __typeof__(name) *next = GOMP_NEXT(runtime, name);                                         \
        if (!runtime->measured) {                                                                  \
            next(argument);                                                                        \
            return;                                                                                \
        }                                                                                          \
        hookline_internal_lock_ask(kind, (const void *)(lock), GOMP_CALLER, LOCK_MAYBE_FREE);      \
        next(argument);                                                                            \
        hookline_internal_lock_got((const void *)(lock));                                          \
    }

WRAP_SECTION(GOMP_critical_start, SYNC_CRITICAL, next)
WRAP_SECTION(GOMP_critical_name_start, SYNC_CRITICAL, argument)
WRAP_SECTION(GOMP_atomic_start, SYNC_ATOMIC, next)
WRAP_SECTION(GOMP_ordered_start, SYNC_ORDERED, next)

#define WRAP_LOCK(name, test, kind)                                                                \
    int test(void *lock);                                                                          \
    EXPORT void name(void *lock)                                                                   \
    {                                                                                              \
        const struct gomp_runtime *runtime = gomp_runtime_for(GOMP_CALLER);                        \
        if (!runtime->measured) {                                                                  \
            GOMP_NEXT(runtime, name)(lock);                                                        \
        } else if (GOMP_NEXT(runtime, test)(lock)) {                                               \
            hookline_internal_lock_taken(lock);                                                    \
        } else {                                                                                   \
            hookline_internal_lock_ask(kind, lock, GOMP_CALLER, LOCK_BUSY);                        \
            GOMP_NEXT(runtime, name)(lock);                                                        \
            hookline_internal_lock_got(lock);                                                      \
        }                                                                                          \
    }

WRAP_LOCK(omp_set_lock, omp_test_lock, SYNC_OMP_LOCK)
WRAP_LOCK(omp_set_lock_, omp_test_lock_, SYNC_OMP_LOCK)
WRAP_LOCK(omp_set_nest_lock, omp_test_nest_lock, SYNC_OMP_NEST_LOCK)
WRAP_LOCK(omp_set_nest_lock_, omp_test_nest_lock_, SYNC_OMP_NEST_LOCK)
