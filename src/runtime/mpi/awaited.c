/* Tells the keeper which messages a call waits for, in case it never returns. */
#include "runtime/mpi/call.h"

static void add_message(struct awaited_messages *awaited, int32_t peer, int32_t tag, bool sends)
{
    if (peer == PEER_OUTSIDE || awaited->count == MOST_AWAITED_MESSAGES)
        awaited->incomplete = true;
    else if (peer != PEER_NONE)
        awaited->messages[awaited->count++] = (struct awaited_message){peer, tag, sends};
}

void awaited_add_operation(struct awaited_messages *awaited, const struct operation *operation)
{
    if (operation->flags & OPERATION_UNTRACEABLE)
        awaited->incomplete = true;
    if (operation->flags & (OPERATION_UNTRACEABLE | OPERATION_COLLECTIVE))
        return;
    if (operation->flags & OPERATION_RECEIVES)
        add_message(awaited, operation->source, operation->tag, false);
    if (operation->flags & OPERATION_SENDS)
        add_message(awaited, operation->destination,
                    operation->flags & OPERATION_RECEIVES ? TAG_ANY : operation->tag, true);
}

void awaited_add_transfer(const struct mpi_call *call, const struct mpi_position *position,
                          struct members *members)
{
    struct awaited_messages *awaited = call->thread->awaited;
    add_message(awaited, position->peer, position->tag, position->sends);
    if (!position->sends && call_has(call, ARG_DESTINATION))
        add_message(awaited, members_world_rank(members, call_int(call, ARG_DESTINATION)),
                    call_int(call, ARG_SEND_TAG), true);
}
