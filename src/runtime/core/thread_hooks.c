/* Sees every new thread start. */
#include <errno.h>
#include <pthread.h>
#include <threads.h>

#include "runtime/core/export.h"
#include "runtime/core/process.h"
#include "runtime/core/thread.h"
#include "runtime/endings/float_traps.h"
#include "runtime/signals/signals.h"

INTERPOSED(pthread_create)
INTERPOSED(thrd_create)

static struct thread *enter(void *reserved)
{
    struct thread *thread = reserved;
    thread_enter(thread);
    float_traps_chosen = thread->start.float_traps_chosen;
    return thread;
}

/* The routine is a tail call, so that backtraces show no frame of ours. */
static void *start_thread(void *reserved)
{
    struct thread *thread = enter(reserved);
    return thread->start.routine(thread->start.argument);
}

static size_t stack_bytes(const pthread_attr_t *attributes)
{
    size_t bytes = 0;
    pthread_attr_t defaults;
    if (attributes) {
        pthread_attr_getstacksize(attributes, &bytes);
    } else if (pthread_attr_init(&defaults) == 0) {
        pthread_attr_getstacksize(&defaults, &bytes);
        pthread_attr_destroy(&defaults);
    }
    return bytes;
}

static struct thread *reserve_for(void *(*routine)(void *), void *argument,
                                  const pthread_attr_t *attributes)
{
    struct thread *thread =
        process_ensure_started() && process_is_recorded() ? thread_reserve() : NULL;
    if (thread)
        thread->start = (struct thread_start){routine, argument, stack_bytes(attributes),
                                              sample_signal_is_blocked(NULL), float_traps_chosen};
    return thread;
}

EXPORT int pthread_create(pthread_t *restrict handle, const pthread_attr_t *restrict attributes,
                          void *(*routine)(void *), void *restrict argument)
{
    struct thread *thread = reserve_for(routine, argument, attributes);
    if (!thread)
        return next_pthread_create()(handle, attributes, routine, argument);
    int error = next_pthread_create()(handle, attributes, start_thread, thread);
    if (error)
        thread_release(thread);
    return error;
}

static int start_c11_thread(void *reserved)
{
    struct thread *thread = enter(reserved);
    return ((thrd_start_t)(void (*)(void))thread->start.routine)(thread->start.argument);
}

EXPORT int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    struct thread *thread = reserve_for((void *(*)(void *))(void (*)(void))routine, argument, NULL);
    if (!thread)
        return next_thrd_create()(handle, routine, argument);
    int result = next_thrd_create()(handle, start_c11_thread, thread);
    if (result != thrd_success)
        thread_release(thread);
    return result;
}
