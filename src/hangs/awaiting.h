/* The ranks that an MPI call waits for. */
#ifndef HOOKLINE_HANGS_AWAITING_H
#define HOOKLINE_HANGS_AWAITING_H

#include "hangs/standstill.h"

typedef ARRAY(int) rank_list;

struct awaited_ranks {
    rank_list ranks; /* rising */
    bool anyone;
    bool may_move_data; /* what it waits for may be under way, and only slow */
};

struct membership {
    uint64_t group, collectives;
    int rank;
};

/* What the job's ranks have in common, worked out once. */
struct traffic {
    const struct standstill *job;
    int64_t *unreceived; /* by rank: messages that were sent to it, or are being sent */
    ARRAY(struct membership) memberships; /* by group, then rank */
};

struct traffic traffic_make(const struct standstill *job);
void traffic_free(struct traffic *traffic);

/* Whose sending has returned, or was left to a request. */
uint64_t traffic_unreceived(const struct standstill *job, int sender, int receiver);

/* The caller frees the ranks of both. */
struct awaited_ranks awaiting_messages(const struct traffic *traffic, const struct party *party);
struct awaited_ranks awaiting_collective(const struct traffic *traffic, const struct party *party);

/* Equal for the parties that are in one collective call. */
uint64_t awaiting_collective_key(const struct standstill *job, const struct party *party);

#endif
