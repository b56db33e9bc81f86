#include "hangs/diagnosis.h"

#include "arch/clock.h"
#include "hangs/case.h"

static uint64_t choose_patience(const struct standstill *job, enum diagnosis_occasion occasion)
{
    uint64_t half_run_ns = NS_PER_S;
    ARRAY_EACH (rank, &job->ranks)
        half_run_ns = rank->run_ns / 2 > half_run_ns ? rank->run_ns / 2 : half_run_ns;
    return occasion == DIAGNOSIS_ASKED && half_run_ns < job->hang_after_ns ? half_run_ns
                                                                           : job->hang_after_ns;
}

/* A listener, or a thread of a pool, may wait all day while its process works. */
static bool holds_up_rank(const struct hang_case *hang, const struct party *party)
{
    const struct standing_rank *rank = &hang->job->ranks.items[party->rank];
    if (node_of(hang, party)->outlook == OUTLOOK_NEVER ||
        (posture_is_in_mpi(party->posture.kind) && !rank->threads_may_call_mpi))
        return true;
    PARTIES_OF (other, hang->job, rank)
        if (node_of(hang, other)->own == OUTLOOK_GOES_ON)
            return false;
    return true;
}

/* The worst outlook among the stalled is the verdict. Returns false if there are none. */
static bool find_stalled(struct hang_case *hang, enum diagnosis_occasion occasion)
{
    bool found = false;
    hang->verdict = OUTLOOK_GOES_ON;
    ARRAY_EACH (party, &hang->job->parties) {
        const struct wait_node *node = node_of(hang, party);
        bool is_proven = node->outlook == OUTLOOK_NEVER && occasion == DIAGNOSIS_ASKED;
        if (!posture_waits(party->posture.kind) || node->own == OUTLOOK_GOES_ON ||
            (party->posture.ns < hang->patience_ns && !is_proven) || !holds_up_rank(hang, party))
            continue;
        found = case_of(hang, party)->is_stalled = true;
        hang->verdict = node->outlook < hang->verdict ? node->outlook : hang->verdict;
    }
    return found;
}

/* What waits for the outside is no hang of the job while other ranks, that do not need it, work. */
static bool may_be_harmless(const struct hang_case *hang)
{
    ARRAY_EACH (rank, &hang->job->ranks) {
        bool stalls = false, works = false;
        PARTIES_OF (party, hang->job, rank) {
            stalls |= case_of(hang, party)->is_stalled;
            works |=
                node_of(hang, party)->own == OUTLOOK_GOES_ON && party->posture.kind != POSTURE_MPI;
        }
        if (works && !stalls)
            return true;
    }
    return false;
}

static void follow_stalled(struct hang_case *hang)
{
    ARRAY_EACH (party, &hang->job->parties) {
        if (!case_of(hang, party)->is_stalled || node_of(hang, party)->outlook != hang->verdict)
            continue;
        wait_graph_reach(&hang->graph, (uint32_t)(party - hang->job->parties.items));
        hang->waited_ns = party->posture.ns > hang->waited_ns ? party->posture.ns : hang->waited_ns;
    }
}

/* Ranks do not stall at the same instant, and a moment later the answer will be a better one. */
static bool is_premature(const struct hang_case *hang)
{
    ARRAY_EACH (party, &hang->job->parties)
        if (case_of(hang, party)->is_suspect && node_of(hang, party)->own == OUTLOOK_GOES_ON &&
            posture_waits(party->posture.kind) && party->posture.ns >= hang->patience_ns / 4)
            return true;
    return false;
}

static void close_case(struct hang_case *hang)
{
    for (size_t i = 0; i < hang->job->parties.count; i++)
        free(hang->parties[i].senders.ranks.items);
    ARRAY_EACH (meeting, &hang->meetings)
        free(meeting->absent.ranks.items);
    free(hang->meetings.items);
    free(hang->parties);
    wait_graph_free(&hang->graph);
}

json_t *diagnosis_make(struct standstill *job, int expected_ranks, enum diagnosis_occasion occasion)
{
    bool any_waits = false;
    ARRAY_EACH (party, &job->parties)
        any_waits |= posture_waits(party->posture.kind);
    if (!any_waits || !job->hang_after_ns)
        return NULL;
    standstill_settle(job, expected_ranks);
    struct hang_case hang = {.job = job, .patience_ns = choose_patience(job, occasion)};
    links_make(&hang);
    wait_graph_solve(&hang.graph);
    json_t *description = NULL;
    if (find_stalled(&hang, occasion)) {
        follow_stalled(&hang);
        suspects_mark(&hang);
        ARRAY_EACH (party, &job->parties)
            hang.rests_on_polls |= party->posture.kind == POSTURE_POLLING &&
                                   node_of(&hang, party)->is_reached &&
                                   node_of(&hang, party)->is_end;
        if (hang.verdict == OUTLOOK_UNKNOWN && may_be_harmless(&hang))
            hang.verdict = OUTLOOK_GOES_ON;
        if (occasion == DIAGNOSIS_ASKED || !is_premature(&hang))
            description = description_make(&hang);
    }
    close_case(&hang);
    return description;
}
