/* What the threads of a process share about MPI. */
#ifndef HOOKLINE_RUNTIME_MPI_WORLD_H
#define HOOKLINE_RUNTIME_MPI_WORLD_H

#include <stdatomic.h>

#include "runtime/mpi/function.h"

struct mpi_world {
    struct mpi_item *item;
    struct handle *communicator; /* stands for MPI_COMM_WORLD, from MPI's start on */
    int pid;
    bool allows_threads;  /* MPI_THREAD_MULTIPLE */
    atomic_bool threaded; /* that, or a second thread has called MPI anyway */
};

extern struct mpi_world mpi_world __attribute__((visibility("hidden")));

/* Whether this process records MPI. A child that was forked after MPI's start does not. */
bool world_open(void);

/* Never held across a call into MPI, whose own lock may be held around a callback into us. It
 * costs nothing unless the world is threaded. The result is for world_unlock. */
bool world_lock_threads(void);

static inline bool world_lock(void)
{
    return atomic_load_explicit(&mpi_world.threaded, memory_order_relaxed) && world_lock_threads();
}

void world_unlock_threads(void);

static inline void world_unlock(bool locked)
{
    if (locked)
        world_unlock_threads();
}

/* For counters that other threads add to. */
static inline void world_add(uint64_t *counter, uint64_t amount)
{
    if (atomic_load_explicit(&mpi_world.threaded, memory_order_relaxed))
        __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
    else
        *counter += amount;
}

void world_set_flag(enum mpi_flag flag);

/* NULL for a rank that is none, or if there is no room. */
struct mpi_peer *world_peer(int32_t rank);

/* NULL if there is no room. */
struct mpi_group *world_note_group(uint64_t identity);

#endif
