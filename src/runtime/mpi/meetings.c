#include "runtime/mpi/meetings.h"

#include "runtime/core/process.h"
#include "runtime/mpi/world.h"

enum { KEPT_MEETINGS = 62 };

/* Those of MPI_Init and MPI_Finalize come last. */
static struct mpi_meeting *kept;
static uint64_t meeting_count, stride = 1;
static size_t kept_count;

static SELDOM void store(struct mpi_call *call, size_t index, uint64_t number)
{
    static const struct mpi_meeting empty[KEPT_MEETINGS + 2];
    if (!kept) {
        struct stream stream =
            stream_open(&process.arena, STREAM_MPI_MEETINGS, OWNER_PROCESS, sizeof *kept);
        kept = stream_append(&stream, empty, KEPT_MEETINGS + 2, NEED_NAMES);
    }
    struct tick_scale *scale = &call->thread->spans.scale;
    if (kept)
        kept[index] = (struct mpi_meeting){number, tick_scale_epoch_ns(scale, call->entered_ticks),
                                           tick_scale_epoch_ns(scale, call->left_ticks)};
}

void meetings_note_end(struct mpi_call *call, uint64_t number)
{
    store(call, KEPT_MEETINGS + (number == MEETING_FINALIZE), number);
}

/* Threads may use different communicators in any order, so then only the world's calls count. */
static bool is_of_all(const struct operation *operation)
{
    const struct members *members = operation->object ? &operation->object->members : NULL;
    if (!members || (operation->flags & OPERATION_PAYLOAD && !operation->sent_bytes))
        return false;
    return members->is_world || (!mpi_world.allows_threads && !members->is_inter &&
                                 members->identity == mpi_world.communicator->members.identity);
}

void meetings_note(struct mpi_call *call, const struct operation *operation)
{
    if (!kept || !is_of_all(operation) || ++meeting_count % stride)
        return;
    store(call, kept_count++, MEETING_INIT + meeting_count);
    if (kept_count < KEPT_MEETINGS)
        return;
    stride *= 2;
    kept_count /= 2;
    for (size_t i = 0; i < KEPT_MEETINGS; i++)
        kept[i] = i < kept_count ? kept[2 * i + 1] : (struct mpi_meeting){0};
}
