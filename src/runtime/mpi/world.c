#include "runtime/mpi/world.h"

#include "arena/stream.h"
#include "runtime/core/process.h"

enum { SPINS_BEFORE_YIELD = 200, RECENT_GROUPS = 256, MOST_GROUPS = 8192 };

struct mpi_world mpi_world;

static void *_Atomic lock_holder;

/* Under the lock. */
static struct stream peer_stream, group_stream;
static struct mpi_peer **peers; /* by rank */
static struct mpi_group *recent_groups[RECENT_GROUPS];

/* A signal handler that calls MPI may have interrupted the holder, and then goes on without. */
SELDOM bool world_lock_threads(void)
{
    static _Thread_local char self;
    for (unsigned spins = 0;; spins++) {
        void *holder = atomic_load_explicit(&lock_holder, memory_order_relaxed);
        if (holder == &self)
            return false;
        if (!holder && atomic_compare_exchange_weak(&lock_holder, &holder, &self))
            return true;
        if (spins >= SPINS_BEFORE_YIELD)
            RAW_CALL(SYS_sched_yield);
    }
}

void world_unlock_threads(void)
{
    atomic_store_explicit(&lock_holder, NULL, memory_order_release);
}

bool world_open(void)
{
    if (mpi_world.pid && mpi_world.pid != process.pid)
        return false;
    bool locked = world_lock_threads();
    if (!mpi_world.pid) {
        mpi_world.pid = process.pid;
        struct stream stream =
            stream_open(&process.arena, STREAM_MPI, OWNER_PROCESS, sizeof *mpi_world.item);
        mpi_world.item = stream_append(&stream, &(struct mpi_item){0}, 1, NEED_ESSENTIAL);
        peer_stream = stream_open(&process.arena, STREAM_MPI_PEERS, OWNER_PROCESS,
                                  sizeof(struct mpi_peer_item));
        group_stream =
            stream_open(&process.arena, STREAM_MPI_GROUPS, OWNER_PROCESS, sizeof(struct mpi_group));
    }
    world_unlock(locked);
    return mpi_world.item;
}

void world_set_flag(enum mpi_flag flag)
{
    __atomic_fetch_or(&mpi_world.item->flags, flag, __ATOMIC_RELAXED);
}

static SELDOM struct mpi_peer *add_peer(int32_t rank)
{
    bool locked = world_lock();
    if (!peers)
        peers = pages_alloc((size_t)mpi_world.item->world_size * sizeof(void *));
    if (peers && !peers[rank])
        peers[rank] =
            stream_append(&peer_stream, &(struct mpi_peer_item){.all.rank = rank}, 1, NEED_NAMES);
    struct mpi_peer *peer = peers ? peers[rank] : NULL;
    world_unlock(locked);
    if (!peer)
        world_set_flag(MPI_FLAG_PEERS_DROPPED);
    return peer;
}

struct mpi_peer *world_peer(int32_t rank)
{
    if (rank < 0 || rank >= mpi_world.item->world_size)
        return NULL;
    return peers && peers[rank] ? peers[rank] : add_peer(rank);
}

struct mpi_group *world_note_group(uint64_t identity)
{
    bool locked = world_lock();
    struct mpi_group **recent = &recent_groups[identity / 2 % RECENT_GROUPS];
    if (!*recent || (*recent)->identity != identity)
        *recent =
            group_stream.count < MOST_GROUPS
                ? stream_append(&group_stream, &(struct mpi_group){identity, 0}, 1, NEED_NAMES)
                : NULL;
    struct mpi_group *group = *recent;
    world_unlock(locked);
    return group;
}
