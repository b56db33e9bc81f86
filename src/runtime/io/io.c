#include "runtime/io/io.h"

#include "runtime/core/export.h"
#include "runtime/core/internal.h"
#include "runtime/core/process.h"
#include "runtime/io/descriptors.h"
#include "runtime/io/io_sites.h"
#include "runtime/io/strays.h"

static bool is_wanted(void)
{
    return process.purpose.files && !process.settings.without_io;
}

/* A clock that stands still while the process is paused. A forked child may have no arena. */
static uint64_t measured_ticks(void)
{
    uint64_t now = process_ticks();
    return process.arena.header ? now - process_paused_ticks(now) : now;
}

static struct thread *recorded_thread(void)
{
    return is_wanted() ? thread_current : NULL;
}

EXPORT bool hookline_internal_io_is_recorded(void)
{
    return is_wanted() && process_is_recorded();
}

EXPORT struct io_call hookline_internal_io_begin(int descriptor)
{
    uint64_t file = descriptors_file(recorded_thread(), descriptor, NULL);
    return (struct io_call){file, file ? measured_ticks() : 0};
}

EXPORT struct io_call hookline_internal_io_begin_close(int descriptor)
{
    uint64_t file = descriptors_file(NULL, descriptor, NULL);
    hookline_internal_io_forget((unsigned)descriptor, (unsigned)descriptor);
    return (struct io_call){file, file ? measured_ticks() : 0};
}

/* What must be exact is added in one step, which a signal handler's I/O cannot come between. */
static void count(uint64_t file, unsigned operation, int64_t result, uint64_t ticks,
                  const struct call_site *call)
{
    if (!ticks && process.arena.header && process_is_paused())
        return;
    struct thread *thread = recorded_thread();
    struct io_site *site =
        thread ? io_sites_find(thread, file, operation, call) : strays_find(file, operation);
    if (!site) {
        hookline_internal_set_flag(PROCESS_IO_MISSED);
        return;
    }
    __atomic_fetch_add(&site->calls, 1, __ATOMIC_RELAXED);
    site->ticks += ticks;
    if (result <= 0 || (site->operation != IO_READ && site->operation != IO_WRITE))
        return;
    __atomic_fetch_add(&site->bytes, (uint64_t)result, __ATOMIC_RELAXED);
    if (result < IO_SMALL_BYTES) {
        site->small_calls++;
        site->small_ticks += ticks;
    }
}

EXPORT void hookline_internal_io_end(struct io_call call, unsigned operation, int64_t result,
                                     const struct call_site *site)
{
    count(call.file, operation, result, saturating_difference(measured_ticks(), call.started_ticks),
          site);
}

EXPORT uint64_t hookline_internal_io_opening(void)
{
    return recorded_thread() ? measured_ticks() : 0;
}

EXPORT void hookline_internal_io_opened(uint64_t started_ticks, int descriptor, const char *path,
                                        const struct call_site *site)
{
    if (descriptor < 0)
        return;
    hookline_internal_io_forget((unsigned)descriptor, (unsigned)descriptor);
    struct thread *thread = started_ticks ? recorded_thread() : NULL;
    if (!thread)
        return;
    uint64_t ticks = saturating_difference(measured_ticks(), started_ticks);
    uint64_t file = descriptors_file(thread, descriptor, path);
    if (file)
        count(file, IO_OPEN, 0, ticks, site);
}
