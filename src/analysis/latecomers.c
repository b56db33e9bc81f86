/* A partner's brief call that ended the wait is seldom in its timeline. But the long span before it
 * is, and says when it ended and whom the thread turned to then. */
#include "analysis/latecomers.h"

#include "arch/clock.h"

#define SAME_CLOCK_SLACK_NS (2 * NS_PER_US)

/* Ranks that are killed together are last seen at different times. */
#define OPEN_CALL_SLACK_NS (60 * NS_PER_S)

/* Collective calls whose numbers are further apart are on different communicators. */
#define SEQUENCE_REACH (1U << 20)

enum evidence {
    EVIDENCE_NONE,    /* no span at that time */
    EVIDENCE_ON_TIME, /* nothing that it did can have ended the call */
    EVIDENCE_ACTIVE,  /* it entered or left MPI */
    EVIDENCE_ADDRESSED,
};

struct arrival {
    enum evidence evidence;
    uint64_t ns;
};

struct inquiry {
    struct latecomers *latecomers;
    const struct player *waiter;
    const struct mpi_span *call;
    struct verdict verdict;
    uint64_t best_score;
};

void latecomers_open(struct latecomers *latecomers, const struct mpi_job *job)
{
    *latecomers = (struct latecomers){0};
    ARRAY_EACH (process, &job->processes) {
        if (!mpi_process_is_rank(process))
            continue;
        ARRAY_EACH (caller, &process->callers)
            ARRAY_PUSH(&latecomers->players, (struct player){process, caller, 0});
        ARRAY_EACH (identity, &process->groups) {
            uint32_t number = pair_number(&latecomers->groups, *identity, 0);
            ARRAY_EXTEND(&latecomers->members, (size_t)number + 1);
            struct group_members *members = &latecomers->members.items[number];
            if (!members->ranks.count ||
                members->ranks.items[members->ranks.count - 1] != process->rank)
                ARRAY_PUSH(&members->ranks, process->rank);
        }
    }
}

void latecomers_close(struct latecomers *latecomers)
{
    ARRAY_EACH (members, &latecomers->members)
        free(members->ranks.items);
    free(latecomers->members.items);
    free(latecomers->players.items);
    free(latecomers->shared.items);
    pair_numbering_free(&latecomers->groups);
    pair_numbering_free(&latecomers->collectives);
}

static uint32_t partner_count(const struct mpi_caller *caller, const struct mpi_span *span)
{
    return span->span.detail == SPAN_PARTNERS ? caller->partners.items[span->target]
                                              : span->span.detail == SPAN_PARTNER;
}

static uint32_t partner_at(const struct mpi_caller *caller, const struct mpi_span *span, uint32_t i)
{
    return span->span.detail == SPAN_PARTNERS ? caller->partners.items[span->target + 1 + i]
                                              : (uint32_t)span->target;
}

bool span_faces(const struct mpi_caller *caller, const struct mpi_span *span,
                const struct player *waiter, const struct mpi_span *call)
{
    if (call->span.detail == SPAN_GROUP)
        return span->span.detail == SPAN_GROUP && span->target == call->target &&
               span->sequence - call->sequence + SEQUENCE_REACH < 2 * SEQUENCE_REACH;
    /* Two that both only receive, or only send, for ever, are in a deadlock. */
    if (span_is_open(caller, span) && span_is_open(waiter->caller, call) &&
        !((span->target ^ call->target) & PARTNER_RECEIVES))
        return false;
    for (uint32_t i = 0; i < partner_count(caller, span); i++)
        if (PARTNER_RANK(partner_at(caller, span, i)) == waiter->process->rank)
            return true;
    return false;
}

static uint64_t length_of(const struct mpi_span *call)
{
    return call->span.end_ns - call->span.start_ns;
}

/* What comes in the last third of a call is taken for what ended it. */
static bool is_near_end(const struct mpi_span *call, uint64_t ns)
{
    return ns + length_of(call) / 3 >= call->span.end_ns;
}

static uint64_t deadline_for(const struct inquiry *inquiry, const struct player *partner)
{
    const struct mpi_process *ours = inquiry->waiter->process, *theirs = partner->process;
    uint64_t error_ns =
        ours->node == theirs->node ? 0 : ours->clock_error_ns + theirs->clock_error_ns;
    uint64_t most_ns = length_of(inquiry->call) / 8;
    return inquiry->call->span.end_ns + SAME_CLOCK_SLACK_NS +
           (span_is_open(inquiry->waiter->caller, inquiry->call) ? OPEN_CALL_SLACK_NS
            : error_ns < most_ns                                 ? error_ns
                                                                 : most_ns);
}

/* A partner that posted its side early may still hold the call up until it returns to MPI, since
 * many libraries move nothing meanwhile. */
static struct arrival arrival_in(const struct mpi_span *call, const struct mpi_span *facing)
{
    return (struct arrival){EVIDENCE_ADDRESSED, is_near_end(call, facing->span.start_ns)
                                                    ? facing->span.start_ns
                                                    : facing->posted_ns};
}

static struct arrival find_arrival(const struct inquiry *inquiry, const struct player *partner)
{
    const struct mpi_span *call = inquiry->call;
    const struct mpi_caller *caller = partner->caller;
    bool is_collective = call->span.detail == SPAN_GROUP;
    uint64_t our_bit =
        is_collective ? ADDRESSED_GROUP : addressed_bit(inquiry->waiter->process->rank);
    uint64_t deadline_ns = deadline_for(inquiry, partner);
    struct arrival arrival = {EVIDENCE_NONE, 0};
    for (const struct mpi_span *span = player_span_from(partner, call->span.start_ns);
         span && span < caller->spans.items + caller->spans.count &&
         span->span.start_ns < deadline_ns;
         span++) {
        arrival.evidence = arrival.evidence ? arrival.evidence : EVIDENCE_ON_TIME;
        bool faces = span_faces(caller, span, inquiry->waiter, call);
        int32_t ahead = (int32_t)(span->sequence - call->sequence);
        if (faces && is_collective && ahead >= 0)
            return ahead == 0 ? arrival_in(call, span) : arrival;
        enum evidence evidence = span->addressed & our_bit ? EVIDENCE_ADDRESSED : EVIDENCE_ACTIVE;
        if (faces && !is_collective &&
            span->span.end_ns + length_of(call) / 8 >= call->span.end_ns) {
            struct arrival there = arrival_in(call, span);
            arrival =
                arrival.evidence < EVIDENCE_ADDRESSED || there.ns > arrival.ns ? there : arrival;
        } else if (span->span.end_ns <= deadline_ns &&
                   (evidence >= arrival.evidence || is_collective)) {
            arrival = (struct arrival){evidence, span->span.end_ns};
        }
    }
    return arrival;
}

static const struct player *first_player_of(const struct latecomers *latecomers, int rank)
{
    size_t low = 0, high = latecomers->players.count;
    /* Mostly each rank has one. */
    const struct player *guess = (size_t)rank < high ? &latecomers->players.items[rank] : NULL;
    if (guess && guess->process->rank == rank && (!rank || guess[-1].process->rank < rank))
        return guess;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (latecomers->players.items[middle].process->rank < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return latecomers->players.items + low;
}

/* A partner that merely did something in MPI must be well later to beat one that turned to us. */
static void consider(struct inquiry *inquiry, int rank, enum wait_reason reason)
{
    const struct player *players = inquiry->latecomers->players.items;
    const struct player *end = players + inquiry->latecomers->players.count;
    bool is_known = rank == inquiry->waiter->process->rank;
    for (const struct player *partner = first_player_of(inquiry->latecomers, rank);
         partner < end && partner->process->rank == rank; partner++) {
        if (partner == inquiry->waiter ||
            (partner->process == inquiry->waiter->process && reason == WAIT_LATE_ARRIVAL))
            continue;
        struct arrival arrival = find_arrival(inquiry, partner);
        is_known |= arrival.evidence != EVIDENCE_NONE;
        uint64_t score =
            arrival.ns +
            (arrival.evidence == EVIDENCE_ADDRESSED ? length_of(inquiry->call) / 4 : 0);
        bool is_better = score > inquiry->best_score ||
                         (score == inquiry->best_score && reason == WAIT_LATE_SENDER);
        if (arrival.ns > inquiry->call->span.start_ns && is_better) {
            inquiry->best_score = score;
            inquiry->verdict = (struct verdict){inquiry->verdict.is_known,
                                                (uint32_t)(partner - players), arrival.ns, reason};
        }
    }
    inquiry->verdict.is_known &= is_known;
}

static bool is_alike(const struct shared_verdict *shared, const struct mpi_span *call)
{
    uint64_t margin_ns = length_of(call) / 16;
    return shared->end_ns + margin_ns >= call->span.end_ns &&
           shared->end_ns <= call->span.end_ns + margin_ns &&
           (shared->start_ns <= call->span.start_ns || shared->verdict.player != NO_PLAYER);
}

/* Ranks may leave a brief call at times too different to share a verdict. The last to arrive is
 * still one that the others found. */
static struct verdict judge_suspects(struct inquiry inquiry, const struct shared_verdict *shared)
{
    inquiry.verdict.is_known = shared->verdict.is_known;
    for (int i = 0; i < SEARCHES_OF_LARGE_GROUP; i++)
        if (shared->found[i] != NO_PLAYER)
            consider(&inquiry, inquiry.latecomers->players.items[shared->found[i]].process->rank,
                     WAIT_LATE_ARRIVAL);
    return inquiry.verdict;
}

/* Looking at all members for each member would take the square of their number. */
static struct verdict judge_members(struct inquiry inquiry)
{
    struct latecomers *latecomers = inquiry.latecomers;
    const struct mpi_span *call = inquiry.call;
    uint32_t instance = pair_number(&latecomers->collectives, call->target, call->sequence);
    ARRAY_EXTEND(&latecomers->shared, (size_t)instance + 1);
    struct shared_verdict *shared = &latecomers->shared.items[instance];
    if (is_alike(shared, call) &&
        shared->verdict.player != (uint32_t)(inquiry.waiter - latecomers->players.items))
        return shared->verdict;
    uint32_t group = pair_number(&latecomers->groups, call->target, 0);
    ARRAY_EXTEND(&latecomers->members, (size_t)group + 1);
    bool is_searched = shared->search_count == SEARCHES_OF_LARGE_GROUP;
    /* A call that is much longer than any searched so far may have seen more. */
    if (is_searched && latecomers->members.items[group].ranks.count > LARGE_GROUP &&
        length_of(call) / 2 <= shared->end_ns - shared->start_ns)
        return judge_suspects(inquiry, shared);
    ARRAY_EACH (rank, &latecomers->members.items[group].ranks)
        consider(&inquiry, *rank, WAIT_LATE_ARRIVAL);
    shared->search_count += !is_searched;
    shared->found[shared->search_count - 1] = inquiry.verdict.player;
    if (length_of(call) >= shared->end_ns - shared->start_ns) {
        shared->verdict = inquiry.verdict;
        shared->start_ns = call->span.start_ns;
        shared->end_ns = call->span.end_ns;
    }
    return inquiry.verdict;
}

/* Data from a root may come by way of other members, but mostly the root alone matters. */
static struct verdict judge_collective(struct inquiry inquiry)
{
    if (inquiry.call->source < 0)
        return judge_members(inquiry);
    struct inquiry root = inquiry;
    consider(&root, inquiry.call->source, WAIT_LATE_ARRIVAL);
    if (is_near_end(inquiry.call, root.verdict.arrival_ns))
        return root.verdict;
    struct verdict any = judge_members(inquiry);
    return is_near_end(inquiry.call, any.arrival_ns) ? any : root.verdict;
}

struct verdict latecomers_judge(struct latecomers *latecomers, uint32_t waiter,
                                const struct mpi_span *call)
{
    struct inquiry inquiry = {latecomers,
                              &latecomers->players.items[waiter],
                              call,
                              {call->span.detail != SPAN_UNKNOWN, NO_PLAYER, 0, 0},
                              0};
    if (call->span.detail == SPAN_GROUP)
        return judge_collective(inquiry);
    for (uint32_t i = 0; i < partner_count(inquiry.waiter->caller, call); i++) {
        uint32_t partner = partner_at(inquiry.waiter->caller, call, i);
        consider(&inquiry, PARTNER_RANK(partner),
                 partner & PARTNER_RECEIVES ? WAIT_LATE_RECEIVER : WAIT_LATE_SENDER);
    }
    return inquiry.verdict;
}
