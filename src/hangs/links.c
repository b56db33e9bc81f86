/* Turns each party's wait into links of the graph. */
#include "arch/clock.h"
#include "base/alloc.h"
#include "hangs/case.h"

/* Before the first, a wait may be a moment's. Before the second, a call whose other side has come,
 * or is not known, may be a large transfer or MPI's start. */
#define SETTLED_NS NS_PER_S
#define TRANSFER_NS (30 * NS_PER_S)

/* Each rank has these nodes, which lead to some of its parties. */
enum hub { HUB_MPI, HUB_THREADS, HUB_TEAM, HUB_COUNT };

struct linking {
    struct hang_case *hang;
    struct traffic traffic;
    struct pair_numbering meetings;
    uint32_t first_hub, anyone, unseen;
};

static uint32_t hub_of(const struct linking *linking, int rank, enum hub hub)
{
    return linking->first_hub + (uint32_t)rank * HUB_COUNT + hub;
}

/* Without MPI_THREAD_MULTIPLE, no other thread may call MPI while one is in it. */
static bool has_sole_caller(const struct standstill *job, const struct standing_rank *rank)
{
    PARTIES_OF (party, job, rank)
        if (party->posture.kind == POSTURE_MPI && !rank->threads_may_call_mpi)
            return true;
    return false;
}

static void add_hubs(struct linking *linking)
{
    const struct standstill *job = linking->hang->job;
    wait_graph *graph = &linking->hang->graph;
    linking->anyone = wait_graph_add(graph, OUTLOOK_NEVER);
    linking->unseen = wait_graph_add(graph, OUTLOOK_NEVER);
    linking->first_hub = (uint32_t)graph->count;
    ARRAY_EXTEND(graph, graph->count + job->ranks.count * HUB_COUNT);
    ARRAY_EACH (rank, &job->ranks) {
        int number = (int)(rank - job->ranks.items);
        bool sole = has_sole_caller(job, rank);
        wait_graph_link(graph, linking->anyone, hub_of(linking, number, HUB_MPI));
        PARTIES_OF (party, job, rank) {
            uint32_t node = (uint32_t)(party - job->parties.items);
            if (party->posture.kind == POSTURE_IDLE)
                continue;
            if (party->posture.kind == POSTURE_UNSEEN)
                wait_graph_link(graph, linking->unseen, node);
            if (!sole || party->posture.kind == POSTURE_MPI)
                wait_graph_link(graph, hub_of(linking, number, HUB_MPI), node);
            if (party->in_team)
                wait_graph_link(graph, hub_of(linking, number, HUB_TEAM), node);
            wait_graph_link(graph, hub_of(linking, number, HUB_THREADS), node);
        }
    }
}

static void link_to_ranks(const struct linking *linking, uint32_t node,
                          const struct awaited_ranks *awaited)
{
    ARRAY_EACH (rank, &awaited->ranks)
        wait_graph_link(&linking->hang->graph, node, hub_of(linking, *rank, HUB_MPI));
    if (awaited->anyone)
        wait_graph_link(&linking->hang->graph, node, linking->anyone);
}

/* A rank without a record may be a member too. */
static uint32_t find_meeting(struct linking *linking, const struct party *party)
{
    struct hang_case *hang = linking->hang;
    uint32_t number = pair_number(&linking->meetings, awaiting_collective_key(hang->job, party), 0);
    if (number < hang->meetings.count)
        return number;
    struct meeting meeting = {.absent = awaiting_collective(&linking->traffic, party)};
    meeting.node = wait_graph_add(&hang->graph,
                                  meeting.absent.may_move_data ? OUTLOOK_UNKNOWN : OUTLOOK_NEVER);
    link_to_ranks(linking, meeting.node, &meeting.absent);
    if (meeting.absent.may_move_data && hang->graph.items[linking->unseen].targets.count) {
        wait_graph_link(&hang->graph, meeting.node, linking->unseen);
        meeting.absent.may_move_data = false;
    }
    ARRAY_PUSH(&hang->meetings, meeting);
    return number;
}

static enum outlook link_mpi_wait(struct linking *linking, const struct party *party, uint32_t node)
{
    struct hang_case *hang = linking->hang;
    struct party_case *own = &hang->parties[node];
    own->senders = awaiting_messages(&linking->traffic, party);
    bool may_move_data = own->senders.may_move_data;
    if (party->collective.group) {
        own->meeting = find_meeting(linking, party);
        may_move_data |= hang->meetings.items[own->meeting].absent.may_move_data;
    }
    bool is_opaque = own->meeting == NO_MEETING && !party->messages.count;
    if ((may_move_data || is_opaque || party->awaits_more) && party->posture.ns < TRANSFER_NS)
        return OUTLOOK_GOES_ON;
    link_to_ranks(linking, node, &own->senders);
    if (is_opaque)
        wait_graph_link(&hang->graph, node, linking->anyone);
    /* A call that waits for requests is past the collective one if no member is absent. */
    if (own->meeting != NO_MEETING &&
        !(party->messages.count && !hang->meetings.items[own->meeting].absent.ranks.count)) {
        uint32_t meeting = hang->meetings.items[own->meeting].node;
        wait_graph_link(&hang->graph, node, meeting);
        if (!hang->graph.items[meeting].targets.count)
            wait_graph_link(&hang->graph, meeting, linking->anyone);
    }
    return is_opaque || party->awaits_more ? OUTLOOK_UNKNOWN : OUTLOOK_NEVER;
}

static enum outlook link_thread_wait(const struct linking *linking, const struct party *party,
                                     uint32_t node)
{
    enum posture_kind kind = party->posture.kind;
    bool is_opaque =
        kind == POSTURE_FOR_THREAD || kind == POSTURE_FOR_OUTSIDE || party->awaits_more;
    if (is_opaque && party->posture.ns < linking->hang->patience_ns)
        return OUTLOOK_GOES_ON;
    if (party->holder_is_certain && party->holder != ENDED_PARTY)
        wait_graph_link(&linking->hang->graph, node, party->holder);
    else if (!party->holder_is_certain && kind != POSTURE_FOR_OUTSIDE)
        wait_graph_link(
            &linking->hang->graph, node,
            hub_of(linking, party->rank, kind == POSTURE_OPENMP ? HUB_TEAM : HUB_THREADS));
    return is_opaque ? OUTLOOK_UNKNOWN : OUTLOOK_NEVER;
}

static enum outlook link_party(struct linking *linking, const struct party *party, uint32_t node)
{
    const struct hang_case *hang = linking->hang;
    enum posture_kind kind = party->posture.kind;
    if (!posture_waits(kind))
        return kind == POSTURE_ENDED || kind == POSTURE_IDLE ? OUTLOOK_NEVER : OUTLOOK_GOES_ON;
    /* A loop of polls may be about to give up. */
    uint64_t least_ns = kind == POSTURE_POLLING ? hang->patience_ns : SETTLED_NS;
    if (party->posture.ns < least_ns && party->posture.ns < hang->job->hang_after_ns)
        return OUTLOOK_GOES_ON;
    return posture_is_in_mpi(kind) ? link_mpi_wait(linking, party, node)
                                   : link_thread_wait(linking, party, node);
}

/* A loop may poll for more than its last call shows, so any rank that works may end it. */
static void doubt_polls(const struct linking *linking)
{
    struct hang_case *hang = linking->hang;
    bool any_works = false;
    ARRAY_EACH (party, &hang->job->parties)
        any_works |= node_of(hang, party)->own == OUTLOOK_GOES_ON &&
                     !has_sole_caller(hang->job, &hang->job->ranks.items[party->rank]);
    ARRAY_EACH (party, &hang->job->parties)
        if (any_works && party->posture.kind == POSTURE_POLLING &&
            node_of(hang, party)->own != OUTLOOK_GOES_ON)
            wait_graph_link(&hang->graph, (uint32_t)(party - hang->job->parties.items),
                            linking->anyone);
}

void links_make(struct hang_case *hang)
{
    const struct standstill *job = hang->job;
    struct linking linking = {.hang = hang, .traffic = traffic_make(job)};
    hang->parties = alloc_zeroed(job->parties.count, sizeof *hang->parties);
    ARRAY_EXTEND(&hang->graph, job->parties.count);
    add_hubs(&linking);
    for (uint32_t node = 0; node < job->parties.count; node++) {
        hang->parties[node].meeting = NO_MEETING;
        enum outlook own = link_party(&linking, &job->parties.items[node], node);
        hang->graph.items[node].own = own;
    }
    doubt_polls(&linking);
    pair_numbering_free(&linking.meetings);
    traffic_free(&linking.traffic);
}
