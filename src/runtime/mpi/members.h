/* The ranks of a communicator, window or file, and their ranks in MPI_COMM_WORLD. */
#ifndef HOOKLINE_RUNTIME_MPI_MEMBERS_H
#define HOOKLINE_RUNTIME_MPI_MEMBERS_H

#include "runtime/mpi/function.h"

struct members {
    word group;               /* of the peers, which we hold; 0 once it is freed */
    int32_t *world_ranks;     /* those that were needed so far */
    struct mpi_group *counts; /* in the arena, or NULL */
    uint64_t identity;        /* the same on all its ranks; 0 until it is described, and set last */
    int size;                 /* of the peers' group */
    int own_size, own_rank;
    uint32_t sequence;  /* of its last collective call */
    uint32_t origin;    /* tells it from others with the same members, alike on all its ranks */
    uint32_t offspring; /* how many communicators were made from it */
    bool is_inter, is_world;
};

static inline bool kind_has_members(enum mpi_object kind)
{
    return kind == OBJECT_COMMUNICATOR || kind == OBJECT_WINDOW || kind == OBJECT_FILE;
}

/* Names a communicator alike on all its ranks. */
static inline uint32_t members_channel(const struct members *members)
{
    return (uint32_t)(members->identity >> 32) ^ members->origin;
}

/* For a handle that MPI has accepted. */
void members_describe(struct members *members, enum mpi_object kind, word value);
void members_describe_world(struct members *members, word group);
void members_forget(struct members *members);

int32_t members_translate(struct members *members, int rank);

/* Or one of the PEER values. `members` may be NULL, and the rank any number. */
static inline int32_t members_world_rank(struct members *members, int rank)
{
    return members && members->is_world && rank >= 0 && rank < members->size
               ? rank
               : members_translate(members, rank);
}

#endif
