/* What point-to-point, one-sided and file calls move. */
#include "runtime/mpi/call.h"

static int32_t peer_of(const struct mpi_call *call, enum argument argument)
{
    return members_world_rank(call->object ? &call->object->members : NULL,
                              call_int(call, argument));
}

static uint64_t buffer_bytes(const struct mpi_call *call)
{
    return call_bytes(call, ARG_COUNT, ARG_TYPE) *
           (call_has(call, ARG_PARTITIONS) ? (uint64_t)call_int(call, ARG_PARTITIONS) : 1);
}

static void describe_receive(const struct mpi_call *call, struct operation *operation)
{
    bool also_sends = operation->flags & OPERATION_SENDS;
    operation->flags |= OPERATION_RECEIVES | (call->traits & ONLY_LOOKS ? OPERATION_ONLY_LOOKS : 0);
    operation->source = peer_of(call, ARG_SOURCE);
    operation->tag = call_int(call, ARG_RECEIVE_TAG);
    if (also_sends && !call_has(call, ARG_RECEIVE_BUFFER))
        operation->flags |= OPERATION_ONE_BUFFER;
    /* MPICH leaves the status of MPI_Isendrecv empty, and partitions always arrive whole. */
    if ((also_sends && call_has(call, ARG_NEW_REQUEST)) || call_has(call, ARG_PARTITIONS)) {
        operation->flags |= OPERATION_SIZE_KNOWN;
        operation->received_bytes = call_has(call, ARG_RECEIVE_BUFFER)
                                        ? call_bytes(call, ARG_RECEIVE_COUNT, ARG_RECEIVE_TYPE)
                                        : buffer_bytes(call);
    }
}

void transfers_describe_message(const struct mpi_call *call, struct operation *operation)
{
    if (call_has(call, ARG_DESTINATION)) {
        operation->flags |= OPERATION_SENDS;
        operation->destination = peer_of(call, ARG_DESTINATION);
        operation->tag = call_int(call, ARG_SEND_TAG);
        operation->sent_bytes = operation->destination == PEER_NONE ? 0 : buffer_bytes(call);
    }
    if (call_has(call, ARG_SOURCE)) {
        describe_receive(call, operation);
    } else if (call_has(call, ARG_FREED_OBJECT)) {
        operation->flags |= OPERATION_RECEIVES;
        operation->source = call->object ? call->object->operation.source : PEER_OUTSIDE;
        operation->tag = TAG_NONE;
        operation->object = NULL;
    }
}

/* The target takes no part, so there is no telling whether it was late. */
void transfers_describe_access(const struct mpi_call *call, struct operation *operation)
{
    int32_t target = peer_of(call, ARG_DESTINATION);
    bool has_result = call_has(call, ARG_RECEIVE_BUFFER);
    operation->flags |= OPERATION_UNTRACEABLE | OPERATION_SIZE_KNOWN;
    if (target == PEER_NONE)
        return;
    bool sends =
        !(call->traits & FETCHES) || (has_result && handle_in(call_word(call, ARG_OPERATION)) !=
                                                        mpi_library.predefined[NO_OPERATION]);
    int64_t count = call_has(call, ARG_COUNT) ? call_count(call, ARG_COUNT) : 1;
    if (sends) {
        operation->flags |= OPERATION_SENDS | OPERATION_ONE_BUFFER;
        operation->destination = target;
        operation->sent_bytes = library_bytes(count, call_word(call, ARG_TYPE));
    }
    if (call->traits & FETCHES) {
        operation->flags |= OPERATION_RECEIVES;
        operation->source = target;
        operation->received_bytes = call_has(call, ARG_RECEIVE_COUNT)
                                        ? call_bytes(call, ARG_RECEIVE_COUNT, ARG_RECEIVE_TYPE)
                                        : library_bytes(count, call_word(call, ARG_TYPE));
    }
}

void transfers_describe_file(const struct mpi_call *call, struct operation *operation)
{
    const void *status = (const void *)call_word(call, ARG_STATUS);
    operation->flags |= (call->traits & COLLECTIVE ? OPERATION_COLLECTIVE : 0) |
                        (call_has(call, ARG_COUNT) ? OPERATION_PAYLOAD : 0);
    operation->sent_bytes = buffer_bytes(call);
    if (status && mpi_library.read_status(status).bytes < operation->sent_bytes)
        operation->sent_bytes = mpi_library.read_status(status).bytes;
}
