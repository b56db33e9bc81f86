/* The start and end of MPI, by MPI_Init or by a session. */
#include "runtime/core/internal.h"
#include "runtime/core/process.h"
#include "runtime/debugger/holds.h"
#include "runtime/mpi/meetings.h"
#include "runtime/mpi/world.h"

static bool initialized;   /* by MPI_Init, which then outlasts any session */
static word world_session; /* otherwise, the one that gave us the world's group */

void lifetime_note(const struct mpi_function *function, const word *words)
{
    bool is_session = function->traits & SESSION;
    if (function->family == FAMILY_ABORT) {
        hookline_internal_mpi_abort((int)words[2]);
    } else if (function->family == FAMILY_INIT) {
        holds_wait_before_mpi();
        initialized |= !is_session;
        hookline_internal_set_flag(PROCESS_MPI_STARTED);
    } else if (!is_session || !initialized) {
        hookline_internal_set_flag(PROCESS_MPI_FINALIZED);
    }
}

static word ask_world_group(const struct mpi_call *call)
{
    word group = 0;
    if (!(call->traits & SESSION))
        return LIBRARY_ASK(QUERY_COMM_GROUP, mpi_library.predefined[WORLD], &group) ? group : 0;
    if (initialized || world_session)
        return 0;
    world_session = handle_at(call_word(call, ARG_NEW_OBJECT), 0);
    return LIBRARY_ASK(QUERY_SESSION_GROUP, world_session, "mpi://WORLD", &group) ? group : 0;
}

/* MPI knows the rank better than the launcher's variables do. But under a launcher that is not its
 * own, every process is a world of one, and only those variables tell them apart. */
static void take_rank(const struct members *world)
{
    mpi_world.item->world_rank = world->own_rank;
    mpi_world.item->world_size = world->size;
    if (world->size > 1) {
        process.arena.header->info.rank = world->own_rank;
        process.arena.header->info.rank_count = world->size;
    }
}

SELDOM void lifetime_start(struct mpi_call *call)
{
    int level = 0;
    if (call->traits & SESSION || !LIBRARY_ASK(QUERY_THREAD_LEVEL, &level) ||
        level == mpi_library.interface.thread_multiple) {
        mpi_world.threaded = mpi_world.allows_threads = true;
        world_set_flag(MPI_FLAG_THREAD_MULTIPLE);
    }
    word group = ask_world_group(call);
    if (group && !mpi_world.communicator)
        mpi_world.communicator = handles_new(OBJECT_COMMUNICATOR, mpi_library.predefined[WORLD], 0);
    if (!group || !mpi_world.communicator)
        return;
    members_describe_world(&mpi_world.communicator->members, group);
    take_rank(&mpi_world.communicator->members);
    spans_fit_to_job(&call->thread->spans);
    if (!mpi_world.item->ready_ticks) {
        mpi_world.item->paused_at_ready = call->thread->item->pauses.at_mpi;
        mpi_world.item->ready_ticks = call->left_ticks;
    }
    mpi_world.item->finalize_ticks = 0;
    if (!(call->traits & SESSION))
        meetings_note_end(call, MEETING_INIT);
}

SELDOM void lifetime_prepare_end(struct mpi_call *call)
{
    if (call->traits & SESSION && (initialized || call->freed != world_session))
        return;
    world_session = 0;
    uint64_t now = process_ticks();
    mpi_world.item->paused_at_finalize = process_paused_ticks(now);
    mpi_world.item->finalize_ticks = now;
    call->object = call->traits & SESSION ? NULL : mpi_world.communicator;
    handles_forget_members();
}

SELDOM void lifetime_end(struct mpi_call *call)
{
    if (!call->object)
        return;
    operation_submit(call, &(struct operation){.object = call->object,
                                               .source = PEER_NONE,
                                               .flags = OPERATION_COLLECTIVE});
    meetings_note_end(call, MEETING_FINALIZE);
}
