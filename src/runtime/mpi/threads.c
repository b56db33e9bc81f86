/* A thread's first MPI call. */
#include <errno.h>
#include <string.h>

#include "arena/stream.h"
#include "runtime/core/process.h"
#include "runtime/core/text.h"
#include "runtime/core/thread.h"
#include "runtime/mpi/call.h"
#include "runtime/mpi/world.h"

static void warn_of_unknown_library(void)
{
    static atomic_bool warned;
    if (atomic_exchange(&warned, true))
        return;
    world_set_flag(MPI_FLAG_UNKNOWN_LIBRARY);
    const char *file = mpi_library.path ? strrchr(mpi_library.path, '/') : NULL;
    char bytes[400];
    struct text text = {bytes, sizeof bytes, 0};
    text_add(&text, "unknown MPI library");
    text_add(&text, file ? " " : "");
    text_add(&text, file ? file + 1 : "");
    text_add(&text, ": its calls pass through, and are not recorded; see hookline-site --help");
    process_warn_once_a_job(bytes);
}

static struct mpi_thread *open_thread(void)
{
    static atomic_int thread_count;
    if (!process_ensure_started() || !process_is_recorded() || !world_open())
        return NULL;
    if (!__atomic_load_n(&mpi_library.known, __ATOMIC_ACQUIRE)) {
        warn_of_unknown_library();
        return NULL;
    }
    struct thread *thread = thread_current ? thread_current : thread_adopt();
    if (!thread || thread->mpi)
        return thread ? thread->mpi : NULL;
    struct mpi_thread *mpi = pages_alloc(sizeof *mpi);
    struct stream stream =
        stream_open(&process.arena, STREAM_MPI_AWAITED, thread->slot, sizeof *mpi->awaited);
    if (mpi)
        mpi->awaited = stream_append(&stream, &(struct awaited_messages){0}, 1, NEED_ESSENTIAL);
    if (!mpi || !mpi->awaited || !sites_open(&mpi->sites, thread->slot)) {
        pages_free(mpi, sizeof *mpi);
        world_set_flag(MPI_FLAG_CALLS_DROPPED);
        return NULL;
    }
    mpi->item = thread->item;
    mpi->tracing.writer = trace_writer_of(thread);
    mpi->is_traced = mpi->tracing.writer;
    spans_open(&mpi->spans, thread->slot);
    if (thread_count++)
        mpi_world.threaded = true;
    return thread->mpi = mpi;
}

SELDOM struct mpi_thread *mpi_thread_open(void)
{
    int saved_errno = errno;
    struct mpi_thread *thread = open_thread();
    errno = saved_errno;
    return thread;
}
