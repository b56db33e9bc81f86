/* For one call: which of the ranks that it depended on came last, and when. */
#ifndef HOOKLINE_ANALYSIS_LATECOMERS_H
#define HOOKLINE_ANALYSIS_LATECOMERS_H

#include "analysis/mpi_job.h"

#define NO_PLAYER UINT32_MAX

/* A thread that has called MPI, in the job as a whole. */
struct player {
    struct mpi_process *process;
    const struct mpi_caller *caller;
    size_t near_span; /* where searches in its timeline begin */
};

struct verdict {
    bool is_known;   /* something is known of every partner at that time */
    uint32_t player; /* the latecomer, or NO_PLAYER */
    uint64_t arrival_ns;
    enum wait_reason reason;
};

struct group_members {
    ARRAY(int) ranks;
};

enum { LARGE_GROUP = 1024, SEARCHES_OF_LARGE_GROUP = 4 };

/* On one collective call, as the member that was in it longest saw it. */
struct shared_verdict {
    struct verdict verdict;
    uint64_t start_ns, end_ns;
    unsigned search_count;
    uint32_t found[SEARCHES_OF_LARGE_GROUP]; /* the first searches' latecomers */
};

struct latecomers {
    ARRAY(struct player) players; /* by rank */
    struct pair_numbering groups, collectives;
    ARRAY(struct group_members) members;
    ARRAY(struct shared_verdict) shared;
};

void latecomers_open(struct latecomers *latecomers, const struct mpi_job *job);
void latecomers_close(struct latecomers *latecomers);

struct verdict latecomers_judge(struct latecomers *latecomers, uint32_t waiter,
                                const struct mpi_span *call);

/* The first that ends at or after the time, or NULL. */
static inline const struct mpi_span *player_span_from(const struct player *player, uint64_t ns)
{
    const struct mpi_span *spans = player->caller->spans.items;
    size_t at = player->near_span, count = player->caller->spans.count;
    while (at > 0 && spans[at - 1].span.end_ns >= ns)
        at--;
    while (at < count && spans[at].span.end_ns < ns)
        at++;
    return at < count ? &spans[at] : NULL;
}

/* Whether a call of `caller` is its side of the waiter's call. */
bool span_faces(const struct mpi_caller *caller, const struct mpi_span *span,
                const struct player *waiter, const struct mpi_span *call);

static inline bool span_is_open(const struct mpi_caller *caller, const struct mpi_span *span)
{
    return caller->ends_in_call && span == &caller->spans.items[caller->spans.count - 1];
}

#endif
