/* Who waits for whom. At each instant, a thread in an MPI call either waits for a latecomer or is
 * in the transfer. A latecomer that is itself waiting passes the blame on. A call site's measured
 * time is then divided as its instants are. */
#include "analysis/latecomers.h"
#include "base/alloc.h"
#include "base/progress.h"
#include "format/process.h"

enum { JOB_INSTANTS = 1 << 25, MOST_INSTANTS = 1 << 16, FEWEST_INSTANTS = 128 };

/* Each instant visits all players, which no cache holds. So their memory is asked for some players
 * ahead, and a player's sums are searched for several instants at once. */
enum { PLAYERS_AHEAD = 8, PENDING_LIMIT = 8 };

enum state { STATE_BUSY, STATE_UNKNOWN, STATE_WAITING, STATE_BEING_TRACED };

/* Of one call at one instant. */
struct finding {
    enum state state;
    uint32_t culprit; /* a player */
    uint32_t meanwhile;
};

struct site_instants {
    uint64_t all, unknown;
};

/* Of one player. */
struct trace {
    const struct mpi_span *judged, *traced;
    struct verdict verdict;
    uint64_t traced_instant;
    struct finding finding;
    struct site_instants *sites;
    struct wait_sums instants; /* with a site for the context, and a count for the time */
    size_t pending_count;
    struct wait pending[PENDING_LIMIT]; /* not yet in `instants` */
};

struct search {
    struct latecomers latecomers;
    struct trace *traces;
    uint64_t instant;
    ARRAY(uint32_t) chain;
};

static const struct mpi_span *span_at(const struct player *player, uint64_t ns)
{
    const struct mpi_span *span = player_span_from(player, ns);
    return span && span->span.start_ns < ns ? span : NULL;
}

static struct verdict verdict_on(struct search *search, uint32_t player,
                                 const struct mpi_span *call)
{
    struct trace *trace = &search->traces[player];
    if (trace->judged != call)
        trace->verdict = latecomers_judge(&search->latecomers, player, call);
    trace->judged = call;
    return trace->verdict;
}

/* Only what the latecomer was seen doing during this very wait counts. */
static uint32_t find_meanwhile(const struct mpi_caller *late, const struct mpi_span *theirs,
                               const struct mpi_span *call, uint64_t arrival_ns, uint64_t ns)
{
    if (theirs && theirs->span.detail != SPAN_OUTSIDE)
        return late->sites.items[theirs->span.what].context;
    uint64_t from_ns = theirs && theirs->span.start_ns > call->span.start_ns ? theirs->span.start_ns
                                                                             : call->span.start_ns;
    return sightings_nearest(&late->seen, ns, from_ns,
                             theirs && theirs->span.end_ns < arrival_ns ? theirs->span.end_ns
                                                                        : arrival_ns);
}

/* One link of a chain. Sets `onward` to the latecomer's own call, if it was in one. */
static struct finding examine(struct search *search, uint32_t player, const struct mpi_span *call,
                              uint64_t ns, const struct mpi_span **onward)
{
    const struct player *waiter = &search->latecomers.players.items[player];
    struct verdict verdict = verdict_on(search, player, call);
    *onward = NULL;
    bool is_open = span_is_open(waiter->caller, call);
    if (verdict.player == NO_PLAYER || ns > verdict.arrival_ns)
        return (struct finding){verdict.is_known && !is_open ? STATE_BUSY : STATE_UNKNOWN,
                                NO_PLAYER, 0};
    const struct mpi_caller *late = search->latecomers.players.items[verdict.player].caller;
    const struct mpi_span *theirs = span_at(&search->latecomers.players.items[verdict.player], ns);
    if (theirs && span_faces(late, theirs, waiter, call))
        return (struct finding){STATE_BUSY, NO_PLAYER, 0};
    *onward = theirs && theirs->span.detail != SPAN_OUTSIDE ? theirs : NULL;
    return (struct finding){STATE_WAITING, verdict.player,
                            find_meanwhile(late, theirs, call, verdict.arrival_ns, ns)};
}

/* Each link keeps its finding for this instant, so a long pipeline is followed only once. */
static struct finding trace_chain(struct search *search, uint32_t first,
                                  const struct mpi_span *call, uint64_t ns)
{
    struct finding end = {STATE_BUSY, NO_PLAYER, 0};
    search->chain.count = 0;
    for (uint32_t player = first; call;) {
        struct trace *trace = &search->traces[player];
        if (trace->traced_instant == search->instant &&
            (trace->traced == call || trace->finding.state == STATE_BEING_TRACED)) {
            end = trace->finding;
            break;
        }
        trace->traced = call;
        trace->traced_instant = search->instant;
        trace->finding = examine(search, player, call, ns, &call);
        if (trace->finding.state != STATE_WAITING)
            break;
        ARRAY_PUSH(&search->chain, player);
        trace->finding.state = STATE_BEING_TRACED;
        player = trace->finding.culprit;
    }
    while (search->chain.count) {
        uint32_t player = search->chain.items[--search->chain.count];
        struct finding *finding = &search->traces[player].finding;
        finding->state = STATE_WAITING;
        if (end.state == STATE_WAITING && end.culprit != player)
            *finding = end;
        else if (end.state != STATE_BEING_TRACED) /* in a cycle, each blames the next */
            end = *finding;
    }
    return search->traces[first].finding;
}

static void add_pending(struct trace *trace)
{
    for (size_t i = 0; i < trace->pending_count; i++)
        wait_sums_add(&trace->instants, trace->pending[i]);
    trace->pending_count = 0;
}

static void count_instant(struct search *search, uint32_t player, const struct mpi_span *call,
                          uint64_t ns)
{
    const struct player *players = search->latecomers.players.items;
    struct trace *trace = &search->traces[player];
    struct finding finding = trace_chain(search, player, call, ns);
    uint64_t weight = saturating_difference(SPAN_PARTS, call->paused_parts);
    trace->sites[call->span.what].all += weight;
    trace->sites[call->span.what].unknown += finding.state == STATE_UNKNOWN ? weight : 0;
    if (finding.state != STATE_WAITING || !weight)
        return;
    struct verdict verdict = verdict_on(search, player, call);
    int for_rank = players[finding.culprit].process->rank,
        partner = players[verdict.player].process->rank;
    trace->pending[trace->pending_count++] =
        (struct wait){.context = call->span.what,
                      .meanwhile = finding.meanwhile,
                      .for_rank = for_rank,
                      .through_rank = partner == for_rank ? NO_RANK : partner,
                      .thread = players[player].caller->thread,
                      .for_thread = players[finding.culprit].caller->thread,
                      .reason = verdict.reason,
                      .ns = weight};
    if (trace->pending_count == PENDING_LIMIT)
        add_pending(trace);
}

/* Inlined, or the compiler takes it for a function without effect. */
__attribute__((always_inline)) static inline void fetch_ahead(const struct search *search,
                                                              size_t player)
{
    size_t near = player + PLAYERS_AHEAD, far = near + PLAYERS_AHEAD;
    if (far >= search->latecomers.players.count)
        return;
    const struct player *players = search->latecomers.players.items;
    __builtin_prefetch(&players[far].caller->spans);
    __builtin_prefetch(&players[far].caller->sites);
    __builtin_prefetch(&players[far].process->rank);
    __builtin_prefetch(&players[far].process->clock_offset_ns);
    __builtin_prefetch(&search->traces[far]);
    __builtin_prefetch(&search->traces[far].sites);
    __builtin_prefetch(&search->traces[far].pending_count);
    const struct mpi_caller *caller = players[near].caller;
    size_t at = players[near].near_span;
    for (size_t i = at ? at - 1 : 0; i < at + 3 && i < caller->spans.count; i++)
        __builtin_prefetch(&caller->spans.items[i]);
    __builtin_prefetch(caller->partners.items);
    const struct trace *trace = &search->traces[near];
    __builtin_prefetch(&trace->pending[trace->pending_count]);
}

/* A rank has kept what it did at the instants of its own clock. These are the nearest to ours. */
static void visit_instant(struct search *search, unsigned level)
{
    for (uint32_t player = 0; player < search->latecomers.players.count; player++) {
        fetch_ahead(search, player);
        struct player *waiter = &search->latecomers.players.items[player];
        uint64_t offset_ns = (uint64_t)waiter->process->clock_offset_ns;
        uint64_t own_ns =
            span_next_instant((search->instant << level) + offset_ns - (1ULL << level) / 2, level);
        const struct mpi_span *call = player_span_from(waiter, own_ns - offset_ns);
        waiter->near_span =
            call ? (size_t)(call - waiter->caller->spans.items) : waiter->caller->spans.count;
        if (call && call->span.start_ns < own_ns - offset_ns && call->span.detail != SPAN_OUTSIDE)
            count_instant(search, player, call, own_ns - offset_ns);
    }
}

static uint64_t share_of(uint64_t ns, uint64_t part, uint64_t whole)
{
    return whole ? (uint64_t)((unsigned __int128)ns * part / whole) : ns;
}

static void divide_time(const struct player *player, struct trace *trace)
{
    const struct site_time *sites = player->caller->sites.items;
    add_pending(trace);
    ARRAY_EACH (counted, &trace->instants.waits) {
        struct wait wait = *counted;
        wait.ns = share_of(sites[wait.context].span_ns, wait.ns, trace->sites[wait.context].all);
        wait.context = sites[wait.context].context;
        if (wait.ns)
            wait_sums_add(&player->process->waits, wait);
    }
    for (size_t i = 0; i < player->caller->sites.count; i++)
        player->process->unjudged_ns +=
            share_of(sites[i].span_ns, trace->sites[i].unknown, trace->sites[i].all);
    wait_sums_free(&trace->instants);
    free(trace->sites);
}

/* The finest at which all timelines are whole, and the instants few enough to visit. */
static unsigned choose_level(const struct latecomers *latecomers, uint64_t *first_ns,
                             uint64_t *last_ns)
{
    unsigned level = SPAN_FIRST_LEVEL;
    ARRAY_EACH (player, &latecomers->players) {
        const struct mpi_caller *caller = player->caller;
        level = caller->level > level ? caller->level : level;
        if (caller->spans.count && caller->spans.items[0].span.start_ns < *first_ns)
            *first_ns = caller->spans.items[0].span.start_ns;
        if (caller->spans.count &&
            caller->spans.items[caller->spans.count - 1].span.end_ns > *last_ns)
            *last_ns = caller->spans.items[caller->spans.count - 1].span.end_ns;
    }
    uint64_t most = JOB_INSTANTS / (latecomers->players.count + 1);
    most = most > MOST_INSTANTS ? MOST_INSTANTS : most < FEWEST_INSTANTS ? FEWEST_INSTANTS : most;
    while (saturating_difference(*last_ns, *first_ns) >> level > most)
        level++;
    return level;
}

void mpi_job_find_waits(struct mpi_job *job)
{
    struct search search = {0};
    latecomers_open(&search.latecomers, job);
    const struct player *players = search.latecomers.players.items;
    size_t count = search.latecomers.players.count;
    search.traces = alloc_zeroed(count, sizeof *search.traces);
    for (size_t i = 0; i < count; i++)
        search.traces[i].sites =
            alloc_zeroed(players[i].caller->sites.count, sizeof(struct site_instants));
    uint64_t first_ns = UINT64_MAX, last_ns = 0;
    job->level = choose_level(&search.latecomers, &first_ns, &last_ns);
    uint64_t first = first_ns >> job->level, last = (last_ns >> job->level) + 1;
    for (search.instant = first; search.instant <= last; search.instant++) {
        progress_show("finding waits", search.instant - first, last - first + 1);
        visit_instant(&search, job->level);
    }
    for (size_t i = 0; i < count; i++)
        divide_time(&players[i], &search.traces[i]);
    free(search.traces);
    free(search.chain.items);
    latecomers_close(&search.latecomers);
}
