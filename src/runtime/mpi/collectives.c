/* The payload of a collective call: the caller's own data, counted once. Arguments that the call
 * ignores, as in place or away from the root, may hold anything and are not looked at. */
#include "runtime/mpi/call.h"

struct side {
    enum argument count, counts, type, types;
};

static const struct side sending = {ARG_COUNT, ARG_COUNTS, ARG_TYPE, ARG_TYPES};
static const struct side receiving = {ARG_RECEIVE_COUNT, ARG_RECEIVE_COUNTS, ARG_RECEIVE_TYPE,
                                      ARG_RECEIVE_TYPES};

static bool is_in_place(const struct mpi_call *call, enum argument buffer)
{
    return call_word(call, buffer) == mpi_library.interface.in_place;
}

static int64_t count_for(const struct mpi_call *call, struct side side, int rank)
{
    word counts = call_word(call, side.counts);
    if (!counts)
        return call_count(call, side.count);
    return call->traits & LARGE_COUNTS ? ((const int64_t *)counts)[rank]
                                       : ((const int *)counts)[rank];
}

static uint64_t share_bytes(const struct mpi_call *call, struct side side, int rank)
{
    word types = call_word(call, side.types);
    return library_bytes(count_for(call, side, rank),
                         types ? handle_at(types, (size_t)rank) : call_word(call, side.type));
}

static uint64_t all_bytes(const struct mpi_call *call, struct side side, int shares)
{
    if (!call_has(call, side.counts))
        return shares ? (uint64_t)shares * share_bytes(call, side, 0) : 0;
    uint64_t bytes = 0;
    int64_t count = 0;
    for (int rank = 0; rank < shares; rank++)
        if (call_has(call, side.types))
            bytes += share_bytes(call, side, rank);
        else
            count += count_for(call, side, rank);
    return bytes + library_bytes(count, call_word(call, side.type));
}

static int count_neighbours(word communicator, int own_rank)
{
    int topology = 0, count = 0, unused = 0;
    if (!LIBRARY_ASK(QUERY_TOPOLOGY, communicator, &topology))
        return 0;
    if (topology == mpi_library.interface.cartesian)
        return LIBRARY_ASK(QUERY_DIMENSIONS, communicator, &count) ? 2 * count : 0;
    if (topology == mpi_library.interface.graph)
        return LIBRARY_ASK(QUERY_GRAPH_NEIGHBOURS, communicator, own_rank, &count) ? count : 0;
    return LIBRARY_ASK(QUERY_DISTRIBUTED_NEIGHBOURS, communicator, &unused, &count, &unused) ? count
                                                                                             : 0;
}

static uint64_t payload_bytes(const struct mpi_call *call, const struct members *members)
{
    int root = call_int(call, ARG_ROOT);
    /* Between two groups, the root's side has no share of its own. */
    if (root == mpi_library.interface.no_process ||
        (root < 0 && call->traits & (GATHERS | SCATTERS)))
        return 0;
    if (call->traits & SCATTERS)
        return share_bytes(call, is_in_place(call, ARG_RECEIVE_BUFFER) ? sending : receiving,
                           members->own_rank);
    struct side side =
        call_has(call, ARG_RECEIVE_BUFFER) && is_in_place(call, ARG_BUFFER) ? receiving : sending;
    if (!(call->traits & TO_EACH))
        return share_bytes(call, side, members->own_rank);
    int shares = call->traits & NEIGHBOURS
                     ? count_neighbours(call_word(call, ARG_COMMUNICATOR), members->own_rank)
                 : call_has(call, ARG_OPERATION) ? members->own_size
                                                 : members->size;
    return all_bytes(call, side, shares);
}

void collectives_describe(const struct mpi_call *call, struct operation *operation)
{
    operation->flags |=
        OPERATION_COLLECTIVE | (call->traits & UNNUMBERED ? OPERATION_UNNUMBERED : 0);
    if (!call->object || !(call_has(call, ARG_TYPE) || call_has(call, ARG_TYPES)))
        return;
    struct members *members = &call->object->members;
    operation->flags |= OPERATION_PAYLOAD;
    operation->sent_bytes = payload_bytes(call, members);
    int root = call_int(call, ARG_ROOT);
    if (call->traits & SPREADS && root >= 0 && (members->is_inter || root != members->own_rank))
        operation->source = members_world_rank(members, root);
}
