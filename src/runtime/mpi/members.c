#include "runtime/mpi/members.h"

#include "arena/arena.h"
#include "format/hash.h"
#include "runtime/mpi/handles.h"
#include "runtime/mpi/library.h"
#include "runtime/mpi/world.h"

/* Translating one rank takes some libraries a pass over all, so only a few name a large group. */
enum { NAMING_RANKS = 16 };

/* Added to a world rank that is kept, so that 0 can mean none. */
enum { KEPT_BIAS = 8 };

static int32_t ask_world_rank(word group, int rank)
{
    word world = mpi_world.communicator ? mpi_world.communicator->members.group : 0;
    int found = -1;
    return group && world && LIBRARY_ASK(QUERY_GROUP_TRANSLATE, group, 1, &rank, world, &found) &&
                   found >= 0
               ? found
               : PEER_OUTSIDE;
}

static uint64_t identify(word group, int size, bool is_world)
{
    uint64_t identity = hash_word(1, (uint64_t)size);
    for (int64_t i = 0; i < size && i < NAMING_RANKS; i++) {
        int rank =
            size <= NAMING_RANKS || i < 2 ? (int)i : (int)(i * (size - 1) / (NAMING_RANKS - 1));
        identity = hash_word(identity, (uint64_t)(is_world ? rank : ask_world_rank(group, rank)));
    }
    return identity;
}

static void take_own_group(struct members *members, word group)
{
    if (!LIBRARY_ASK(QUERY_GROUP_SIZE, group, &members->own_size) ||
        !LIBRARY_ASK(QUERY_GROUP_RANK, group, &members->own_rank))
        members->own_size = 0;
    members->group = group;
    members->size = members->own_size;
}

static void publish(struct members *members, uint64_t identity)
{
    members->counts = world_note_group(identity | 1);
    __atomic_store_n(&members->identity, identity | 1, __ATOMIC_RELEASE);
}

static void free_group(word group)
{
    if (group)
        (void)LIBRARY_ASK(QUERY_GROUP_FREE, &group);
}

void members_describe_world(struct members *members, word group)
{
    free_group(members->group);
    take_own_group(members, group);
    members->is_world = true;
    publish(members, identify(group, members->size, true));
}

void members_describe(struct members *members, enum mpi_object kind, word value)
{
    enum query query = kind == OBJECT_WINDOW ? QUERY_WIN_GROUP
                       : kind == OBJECT_FILE ? QUERY_FILE_GROUP
                                             : QUERY_COMM_GROUP;
    word own = 0, remote = 0;
    int is_inter = 0;
    if (!LIBRARY_ASK(query, value, &own))
        return;
    take_own_group(members, own);
    uint64_t identity = identify(own, members->size, false);
    if (kind == OBJECT_COMMUNICATOR && LIBRARY_ASK(QUERY_COMM_TEST_INTER, value, &is_inter) &&
        is_inter && LIBRARY_ASK(QUERY_COMM_REMOTE_GROUP, value, &remote) &&
        LIBRARY_ASK(QUERY_GROUP_SIZE, remote, &members->size)) {
        free_group(own);
        members->group = remote;
        members->is_inter = true;
        identity += identify(remote, members->size, false);
    }
    publish(members, identity);
}

SELDOM void members_forget(struct members *members)
{
    word group = members->group;
    members->group = 0;
    free_group(group);
    pages_free(members->world_ranks, (size_t)members->size * sizeof *members->world_ranks);
    members->world_ranks = NULL;
}

static int32_t *kept_ranks(struct members *members)
{
    int32_t *kept = __atomic_load_n(&members->world_ranks, __ATOMIC_ACQUIRE);
    if (kept)
        return kept;
    size_t bytes = (size_t)members->size * sizeof *kept;
    int32_t *fresh = pages_alloc(bytes);
    if (__atomic_compare_exchange_n(&members->world_ranks, &kept, fresh, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return fresh;
    pages_free(fresh, bytes);
    return kept;
}

SELDOM int32_t members_translate(struct members *members, int rank)
{
    if (rank == mpi_library.interface.any_source)
        return PEER_ANY;
    if (rank < 0)
        return PEER_NONE;
    if (!members || !members->identity || rank >= members->size)
        return PEER_OUTSIDE;
    int32_t *kept = kept_ranks(members);
    if (kept && kept[rank])
        return kept[rank] - KEPT_BIAS;
    int32_t found = ask_world_rank(members->group, rank);
    if (kept)
        kept[rank] = found + KEPT_BIAS;
    return found;
}
