/* Communicators, groups, datatypes, windows, files and messages: made, used and freed. */
#include "format/hash.h"
#include "runtime/debugger/probes.h"
#include "runtime/mpi/call.h"
#include "runtime/mpi/world.h"

/* Two threads may come to describe one object, so each does so apart and the first wins. */
static SELDOM void describe_object(struct handle *object)
{
    struct members members = {0};
    members_describe(&members, object->kind, object->value);
    bool locked = world_lock();
    bool is_first = !object->members.identity;
    members.sequence = object->members.sequence;
    members.origin = object->members.origin;
    if (is_first)
        object->members = members;
    world_unlock(locked);
    if (!is_first)
        members_forget(&members);
}

/* We learn of MPI_COMM_SELF, and of what a callback has made, only when a call has accepted it. */
void objects_find(struct mpi_call *call, bool is_valid)
{
    enum mpi_object kind = call_has(call, ARG_COMMUNICATOR) ? OBJECT_COMMUNICATOR
                           : call_has(call, ARG_WINDOW)     ? OBJECT_WINDOW
                           : call_has(call, ARG_FILE)       ? OBJECT_FILE
                                                            : OBJECT_NONE;
    if (!kind) {
        if (call->freed && !is_valid)
            call->object = handles_find(call->traits & OBJECT_KIND_MASK, call->freed);
        return;
    }
    word value =
        kind == OBJECT_FILE
            ? call_word(call, ARG_FILE)
            : handle_in(call_word(call, kind == OBJECT_WINDOW ? ARG_WINDOW : ARG_COMMUNICATOR));
    call->object =
        value == mpi_library.predefined[WORLD] ? mpi_world.communicator : handles_find(kind, value);
    if (!is_valid)
        return;
    if (!call->object && (call->object = handles_new(kind, value, call->entered_ticks)))
        handles_insert(call->object);
    if (call->object && !call->object->members.identity)
        describe_object(call->object);
}

/* Objects with the same members count their collective calls from far apart, so that the calls of
 * one are not taken for another's. All members know the parent's count. */
static uint32_t first_sequence(const struct mpi_call *call)
{
    bool has_parent = call->object && call->binding->function->family == FAMILY_COLLECTIVE;
    return (uint32_t)hash_word(1, has_parent ? call->object->members.sequence : 0);
}

/* All members of the parent count this call, also those that get nothing from it. */
static uint32_t next_origin(const struct mpi_call *call)
{
    if (!call->object || call->object->kind != OBJECT_COMMUNICATOR || call->traits & UNNUMBERED)
        return 0;
    struct members *parent = &call->object->members;
    return (uint32_t)hash_word(members_channel(parent), ++parent->offspring);
}

SELDOM void objects_note_new(struct mpi_call *call, int32_t message_source)
{
    enum mpi_object kind = call->traits & OBJECT_KIND_MASK;
    word value = object_at(kind, call_word(call, ARG_NEW_OBJECT));
    uint32_t origin = kind == OBJECT_COMMUNICATOR ? next_origin(call) : 0;
    if (value == mpi_library.predefined[NULL_COMMUNICATOR] ||
        value == mpi_library.predefined[EMPTY_GROUP])
        return;
    const struct last_call *last = &call->thread->last;
    if (kind == OBJECT_COMMUNICATOR)
        PROBE2(communicator_new, value,
               last->outer_slot ? last->outer_word : last->caller.return_address);
    struct handle *object = handles_new(kind, value, call->left_ticks);
    if (!object)
        return;
    if (kind == OBJECT_MESSAGE) {
        object->operation.source = message_source;
        object->operation.channel = call->object ? members_channel(&call->object->members) : 0;
    } else {
        object->live_count = &call->site->live_objects;
        world_add(object->live_count, 1);
    }
    if (kind_has_members(kind) && !call_has(call, ARG_NEW_REQUEST))
        members_describe(&object->members, kind, value);
    if (kind_has_members(kind))
        object->members.sequence = first_sequence(call);
    /* The two sides of a new intercommunicator have different parents. */
    if (origin && (!object->members.is_inter || call->object->members.is_inter))
        object->members.origin = origin;
    handles_insert(object);
}

void objects_note_freed(enum mpi_object kind, word value, uint64_t before_ticks)
{
    if (kind == OBJECT_COMMUNICATOR)
        PROBE1(communicator_free, value);
    struct handle *object = handles_take(kind, value, before_ticks, false);
    if (object)
        handles_release(object);
}
