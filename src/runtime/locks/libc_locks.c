/* Stands in for libc's locks. Each is tried first, and timed only if it is busy. */
#include <pthread.h>
#include <threads.h>

#include "arch/clock.h"
#include "runtime/core/export.h"
#include "runtime/core/internal.h"

/* Bits of a mutex's kind in glibc. */
enum { ROBUST_OR_PRIORITY = 16 | 32 | 64 };

/* Allocators lock before any constructor has run, and a lookup may allocate. So until this is set
 * a free lock is taken by trying, which needs no lookup. */
static bool loaded;

/* ThreadSanitizer checks the order of locks, but not of those that were taken by trying. */
static bool sanitized;

INTERPOSED(pthread_mutex_lock)
INTERPOSED(pthread_mutex_timedlock)
INTERPOSED(mtx_lock)
INTERPOSED(mtx_timedlock)
INTERPOSED(pthread_rwlock_rdlock)
INTERPOSED(pthread_rwlock_wrlock)
INTERPOSED(pthread_rwlock_timedrdlock)
INTERPOSED(pthread_rwlock_timedwrlock)

__attribute__((constructor(102))) static void finish_loading(void)
{
    sanitized = dlsym(RTLD_DEFAULT, "__tsan_init");
    dlerror(); /* the failed lookups are not the program's */
    loaded = true;
}

enum attempt { TAKEN, LOOKS_FREE, BUSY };

/* glibc's own way is quicker while there is one thread. And a try at a robust mutex that is beyond
 * recovery leaves it locked. */
static inline enum attempt try_mutex(pthread_mutex_t *mutex, bool valid)
{
    if (!valid)
        return LOOKS_FREE;
    if ((loaded && !hookline_internal_threaded) || sanitized ||
        mutex->__data.__kind & ROBUST_OR_PRIORITY)
        return __atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED) ? BUSY : LOOKS_FREE;
    return pthread_mutex_trylock(mutex) == 0 ? TAKEN : BUSY;
}

static inline enum attempt try_rwlock(pthread_rwlock_t *lock, int try(pthread_rwlock_t *),
                                      bool valid)
{
    return !valid || sanitized ? LOOKS_FREE : try(lock) == 0 ? TAKEN : BUSY;
}

/* libc refuses a bad time or clock even for a lock that is free. */
static bool is_valid(clockid_t clock, const struct timespec *limit)
{
    return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && limit &&
           (unsigned long)limit->tv_nsec < NS_PER_S;
}

#define UNPACK(...) __VA_ARGS__

/* Success is 0 in C11's functions too. The wait is apart, so that the quick way needs no frame. */
#define STAND_IN(name, kind, attempt, holder_tid, parameters, arguments)                           \
    __attribute__((noinline)) static int wait_in_##name(UNPACK parameters, struct call_site call)  \
    {                                                                                              \
        bool timed = loaded && hookline_internal_libc_wait(kind, holder_tid, call);                \
        int result = next_##name()(UNPACK arguments);                                              \
        if (timed)                                                                                 \
            hookline_internal_libc_resume(lock, result == 0);                                      \
        return result;                                                                             \
    }                                                                                              \
    EXPORT int name parameters                                                                     \
    {                                                                                              \
        switch (attempt) {                                                                         \
        case TAKEN:                                                                                \
            return 0;                                                                              \
        case LOOKS_FREE:                                                                           \
            return next_##name()(UNPACK arguments);                                                \
        default:                                                                                   \
            return wait_in_##name(UNPACK arguments, CALL_SITE_OF_THIS_FUNCTION);                   \
        }                                                                                          \
    }

#define MUTEX(name, kind, valid, parameters, arguments)                                            \
    STAND_IN(name, kind, try_mutex((pthread_mutex_t *)lock, valid),                                \
             ((pthread_mutex_t *)lock)->__data.__owner, parameters, arguments)

#define RWLOCK(name, kind, try, valid, parameters, arguments)                                      \
    STAND_IN(name, kind, try_rwlock(lock, try, valid), lock->__data.__cur_writer, parameters,      \
             arguments)

#define LIMIT const struct timespec *restrict limit

// clang-format off
MUTEX(pthread_mutex_lock, SYNC_MUTEX, true, (pthread_mutex_t *lock), (lock))
MUTEX(pthread_mutex_timedlock, SYNC_TIMED_MUTEX, true,
      (pthread_mutex_t *restrict lock, LIMIT), (lock, limit))
MUTEX(mtx_lock, SYNC_C11_MUTEX, true, (mtx_t *lock), (lock))
MUTEX(mtx_timedlock, SYNC_C11_MUTEX, true, (mtx_t *restrict lock, LIMIT), (lock, limit))
RWLOCK(pthread_rwlock_rdlock, SYNC_READ_LOCK, pthread_rwlock_tryrdlock, true,
       (pthread_rwlock_t *lock), (lock))
RWLOCK(pthread_rwlock_wrlock, SYNC_WRITE_LOCK, pthread_rwlock_trywrlock, true,
       (pthread_rwlock_t *lock), (lock))
RWLOCK(pthread_rwlock_timedrdlock, SYNC_READ_LOCK, pthread_rwlock_tryrdlock,
       is_valid(CLOCK_REALTIME, limit), (pthread_rwlock_t *restrict lock, LIMIT), (lock, limit))
RWLOCK(pthread_rwlock_timedwrlock, SYNC_WRITE_LOCK, pthread_rwlock_trywrlock,
       is_valid(CLOCK_REALTIME, limit), (pthread_rwlock_t *restrict lock, LIMIT), (lock, limit))

#if __GLIBC_PREREQ(2, 30)
INTERPOSED(pthread_mutex_clocklock)
INTERPOSED(pthread_rwlock_clockrdlock)
INTERPOSED(pthread_rwlock_clockwrlock)
MUTEX(pthread_mutex_clocklock, SYNC_TIMED_MUTEX, is_valid(clock, limit),
      (pthread_mutex_t *restrict lock, clockid_t clock, LIMIT), (lock, clock, limit))
RWLOCK(pthread_rwlock_clockrdlock, SYNC_READ_LOCK, pthread_rwlock_tryrdlock, is_valid(clock, limit),
       (pthread_rwlock_t *restrict lock, clockid_t clock, LIMIT), (lock, clock, limit))
RWLOCK(pthread_rwlock_clockwrlock, SYNC_WRITE_LOCK, pthread_rwlock_trywrlock, is_valid(clock, limit),
       (pthread_rwlock_t *restrict lock, clockid_t clock, LIMIT), (lock, clock, limit))
#endif
// clang-format on
