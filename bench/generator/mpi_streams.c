/* A rank's MPI calls: their sites, peers, meetings and timeline. */
#include <stdio.h>

#include "model.h"

enum { WORLD = 0x5eed, NEIGHBOUR_COUNT = 6, MEETING_COUNT = 8, HALO_BYTES = 48000 };

static int32_t neighbour(const struct rank *rank, int which)
{
    static const int strides[NEIGHBOUR_COUNT] = {1, -1, 10, -10, 100, -100};
    int count = rank->model->rank_count;
    return (rank->number + strides[which] % count + count) % count;
}

static struct mpi_site make_site(const char *name, uint64_t frame, uint32_t region, uint64_t calls,
                                 uint64_t call_ns, uint64_t call_bytes)
{
    struct mpi_site site = {.calls = calls,
                            .ticks = calls * call_ns,
                            .span_ticks = calls * call_ns,
                            .bytes = calls * call_bytes,
                            .frame = frame,
                            .region = region};
    site.sizes[size_class_of(call_bytes)] = call_bytes ? calls : 0;
    snprintf(site.name, sizeof site.name, "%s", name);
    return site;
}

static void add_sites(struct rank *rank)
{
    const struct model *model = rank->model;
    struct mpi_site sites[EXCHANGE_SITE(PHASE_COUNT)] = {
        [SITE_INIT] = make_site("MPI_Init", model_frame(model, solver_main, 8), 0, 1, INIT_NS, 0),
        [SITE_FINALIZE] =
            make_site("MPI_Finalize", model_frame(model, solver_main, 60), 0, 1, NS_PER_MS, 0)};
    for (unsigned phase = 0; phase < PHASE_COUNT; phase++) {
        sites[EXCHANGE_SITE(phase)] =
            make_site("MPI_Waitall", model_frame(model, exchange_halo, 20), PHASE_REGION(phase),
                      STEP_COUNT / PHASE_COUNT, EXCHANGE_NS, NEIGHBOUR_COUNT * HALO_BYTES);
        sites[REDUCE_SITE(phase)] =
            make_site("MPI_Allreduce", model_frame(model, advance, 50), PHASE_REGION(phase),
                      STEP_COUNT / PHASE_COUNT, STEP_NS - model_arrival_ns(rank, phase), 8);
    }
    body_add(&rank->body, STREAM_MPI_SITES, 0, sites, COUNT_OF(sites), sizeof *sites);
}

static void add_peers(struct rank *rank)
{
    struct mpi_peer_item peers[NEIGHBOUR_COUNT] = {0};
    uint32_t partners[1 + NEIGHBOUR_COUNT] = {NEIGHBOUR_COUNT};
    const uint64_t bytes = (uint64_t)STEP_COUNT * HALO_BYTES;
    for (int i = 0; i < NEIGHBOUR_COUNT; i++) {
        peers[i].all =
            (struct mpi_peer){neighbour(rank, i), 0, STEP_COUNT, bytes, STEP_COUNT, bytes};
        partners[1 + i] = (uint32_t)neighbour(rank, i);
    }
    body_add(&rank->body, STREAM_MPI_PEERS, OWNER_PROCESS, peers, COUNT_OF(peers), sizeof *peers);
    body_add(&rank->body, STREAM_MPI_PARTNERS, 0, partners, COUNT_OF(partners), sizeof *partners);
}

/* The call or gap that covers an instant. */
static struct mpi_span span_at(const struct rank *rank, uint64_t instant)
{
    uint32_t step = (uint32_t)((instant - 1 - INIT_NS) / STEP_NS), phase = step % PHASE_COUNT;
    uint64_t begun = INIT_NS + step * STEP_NS, arrived = begun + model_arrival_ns(rank, phase);
    /* No two clocks are read at the same nanosecond. */
    uint64_t exchanged = begun + EXCHANGE_NS - model_draw(rank, begun, 50 * NS_PER_US);
    arrived -= model_draw(rank, arrived, 50 * NS_PER_US);
    struct mpi_span item = {.sequence = step, .source = PEER_NONE};
    if (instant <= exchanged) {
        item.span = (struct span){begun, exchanged, EXCHANGE_SITE(phase), SPAN_PARTNERS, 0};
    } else if (instant <= arrived) {
        item.span = (struct span){exchanged, arrived, 0, SPAN_OUTSIDE, 0};
        item.addressed = ADDRESSED_GROUP;
    } else {
        item.span = (struct span){arrived, begun + STEP_NS, REDUCE_SITE(phase), SPAN_GROUP, 0};
        item.target = WORLD;
    }
    item.span.level = (uint16_t)rank->model->level;
    item.posted_ns = item.span.start_ns += START_EPOCH_NS;
    item.span.end_ns += START_EPOCH_NS;
    return item;
}

static void add_timeline(struct rank *rank)
{
    ARRAY(struct mpi_span) spans = {0};
    for (uint64_t at = model_next_instant(rank->model, INIT_NS); at <= LOOP_END_NS;) {
        struct mpi_span item = span_at(rank, at);
        ARRAY_PUSH(&spans, item);
        at = model_next_instant(rank->model, item.span.end_ns - START_EPOCH_NS);
    }
    BODY_TAKE(&rank->body, STREAM_MPI_TIMELINE, 0, &spans);
}

static void add_meetings(struct rank *rank)
{
    struct mpi_meeting meetings[MEETING_COUNT];
    for (unsigned i = 0; i < MEETING_COUNT; i++) {
        unsigned step = 1U << i;
        uint64_t begun = START_EPOCH_NS + INIT_NS + step * STEP_NS;
        meetings[i] = (struct mpi_meeting){MEETING_INIT + step,
                                           begun + model_arrival_ns(rank, step % PHASE_COUNT),
                                           begun + STEP_NS};
    }
    body_add(&rank->body, STREAM_MPI_MEETINGS, OWNER_PROCESS, meetings, MEETING_COUNT,
             sizeof *meetings);
}

void mpi_streams_add(struct rank *rank)
{
    struct mpi_item item = {.world_rank = rank->number,
                            .world_size = rank->model->rank_count,
                            .ready_ticks = INIT_NS,
                            .finalize_ticks = LOOP_END_NS};
    struct mpi_group world = {WORLD, STEP_COUNT};
    BODY_ADD_ITEM(&rank->body, STREAM_MPI, OWNER_PROCESS, &item);
    BODY_ADD_ITEM(&rank->body, STREAM_MPI_GROUPS, OWNER_PROCESS, &world);
    add_sites(rank);
    add_peers(rank);
    add_timeline(rank);
    add_meetings(rank);
}
