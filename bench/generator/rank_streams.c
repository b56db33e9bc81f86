/* All that a rank records besides MPI: regions, samples, heap, I/O, resident memory, its ending. */
#include <stdio.h>

#include "model.h"

/* A phase has 5 stages that each call 4 kernels, and a rank is seen at 5 places in each. */
enum { STAGES = 5, KERNELS = 4, PLACES = 5, PHASE_LEAVES = STAGES * KERNELS * PLACES };
enum { HEAP_SITE_COUNT = 24, RESIDENT_POINT_COUNT = 60 };

#define MIB ((uint64_t)1 << 20)

typedef ARRAY(struct sample_node) sample_tree;

struct phase_leaves {
    uint32_t exchange, work[PHASE_LEAVES], refine, reduce;
};

static uint32_t grow(sample_tree *tree, uint32_t parent, uint64_t frame, uint64_t ns)
{
    if (!tree->count) {
        ARRAY_EXTEND(tree, SAMPLE_NODE_DROPPED + 1);
        tree->items[SAMPLE_NODE_DROPPED].frame = frame_marker(MARKER_DROPPED);
    }
    uint32_t samples = (uint32_t)((ns + SAMPLE_PERIOD_NS - 1) / SAMPLE_PERIOD_NS);
    ARRAY_PUSH(tree, (struct sample_node){frame, parent, samples, ns, 0});
    return (uint32_t)tree->count - 1;
}

static uint32_t grow_main(sample_tree *tree, const struct model *model, uint32_t region)
{
    return grow(tree, grow(tree, 0, frame_make(FRAME_MODULE_REGION, region), 0),
                model_frame(model, solver_main, 30), 0);
}

/* Some places are hot on all ranks, and many are seen by few. */
static void grow_work(sample_tree *tree, const struct rank *rank, unsigned phase, uint32_t caller,
                      uint32_t *leaves)
{
    const struct model *model = rank->model;
    uint64_t weights[PHASE_LEAVES], all = 0;
    for (unsigned i = 0; i < PHASE_LEAVES; i++)
        all += weights[i] = (1000 + model_draw(rank, phase << 16 | i, 300)) * 1000 / (i + 2);
    uint32_t stage = 0, kernel = 0;
    for (unsigned i = 0; i < PHASE_LEAVES; i++) {
        unsigned call = (phase * PHASE_LEAVES + i) / PLACES, place = i % PLACES;
        if (i % (KERNELS * PLACES) == 0)
            stage = grow(tree, caller, model_frame(model, model_kernels[call / KERNELS], 24), 0);
        if (place == 0)
            kernel = grow(tree, stage, model_frame(model, model_kernels[40 + call % 88], 40), 0);
        unsigned offset = place * 12 + (unsigned)model_draw(rank, tree->count, 1 + place * 11 / 4);
        uint64_t ns = rank->work_ns[phase] * (STEP_COUNT / PHASE_COUNT) * weights[i] / all;
        leaves[i] =
            grow(tree, kernel, model_frame(model, model_kernels[128 + call % 128], offset), ns);
    }
}

static struct phase_leaves grow_phase(sample_tree *tree, const struct rank *rank, unsigned phase)
{
    const struct model *model = rank->model;
    const uint64_t steps = STEP_COUNT / PHASE_COUNT, arrival_ns = model_arrival_ns(rank, phase);
    uint32_t outer = grow_main(tree, model, PHASE_REGION(phase));
    uint32_t caller = grow(tree, outer, model_frame(model, advance, 20), 0);
    struct phase_leaves leaves = {0};
    leaves.exchange = grow(tree, grow(tree, caller, model_frame(model, exchange_halo, 20), 0),
                           frame_make(FRAME_MODULE_MPI, EXCHANGE_SITE(phase)), steps * EXCHANGE_NS);
    grow_work(tree, rank, phase, caller, leaves.work);
    if (rank->number == model->late_rank)
        leaves.refine = grow(tree, caller, model_frame(model, refine_mesh, 30),
                             steps * (arrival_ns - EXCHANGE_NS - rank->work_ns[phase]));
    leaves.reduce =
        grow(tree, grow(tree, outer, model_frame(model, advance, 50), 0),
             frame_make(FRAME_MODULE_MPI, REDUCE_SITE(phase)), steps * (STEP_NS - arrival_ns));
    return leaves;
}

static uint32_t leaf_at(const struct rank *rank, const struct phase_leaves *phases, uint64_t ticks)
{
    uint64_t into_step_ns = (ticks - INIT_NS) % STEP_NS;
    unsigned phase = (ticks - INIT_NS) / STEP_NS % PHASE_COUNT;
    const struct phase_leaves *leaves = &phases[phase];
    if (into_step_ns < EXCHANGE_NS)
        return leaves->exchange;
    if (into_step_ns < EXCHANGE_NS + rank->work_ns[phase])
        return leaves->work[model_draw(rank, ticks, 1 + model_draw(rank, ~ticks, PHASE_LEAVES))];
    return into_step_ns < model_arrival_ns(rank, phase) ? leaves->refine : leaves->reduce;
}

/* Returns the number of samples. */
static uint64_t add_samples(struct rank *rank)
{
    const struct model *model = rank->model;
    sample_tree tree = {0};
    struct phase_leaves phases[PHASE_COUNT];
    for (unsigned phase = 0; phase < PHASE_COUNT; phase++)
        phases[phase] = grow_phase(&tree, rank, phase);
    ARRAY(struct span) spans = {0};
    for (uint64_t at = model_next_instant(model, INIT_NS); at < LOOP_END_NS - SAMPLE_PERIOD_NS;
         at = model_next_instant(model, at)) {
        uint64_t seen = at + model_draw(rank, at, SAMPLE_PERIOD_NS);
        ARRAY_PUSH(&spans,
                   (struct span){START_EPOCH_NS + seen - SAMPLE_PERIOD_NS, START_EPOCH_NS + seen,
                                 leaf_at(rank, phases, seen), 0, (uint16_t)model->level});
    }
    uint64_t samples = 0;
    ARRAY_EACH (node, &tree)
        samples += node->samples;
    BODY_TAKE(&rank->body, STREAM_SAMPLES, 0, &tree);
    BODY_TAKE(&rank->body, STREAM_TIMELINE, 0, &spans);
    return samples;
}

static void add_regions(struct rank *rank)
{
    static const char *const phase_names[PHASE_COUNT] = {
        "advection", "diffusion", "pressure", "radiation", "chemistry", "clouds", "ocean", "ice"};
    struct region_name names[PHASE_REGION(PHASE_COUNT)] = {0};
    struct region_node nodes[PHASE_REGION(PHASE_COUNT)] = {[REGION_DROPPED].name = REGION_DROPPED};
    byte_array texts = {0};
    texts_add(&texts, "");
    names[REGION_DROPPED].text = texts_add(&texts, "(dropped)");
    names[LOOP_REGION].text = texts_add(&texts, "time_loop");
    names[LOOP_REGION].total_ticks = STEP_COUNT * STEP_NS;
    nodes[LOOP_REGION] = (struct region_node){.calls = 1, .name = LOOP_REGION};
    for (unsigned phase = 0; phase < PHASE_COUNT; phase++) {
        const uint32_t index = PHASE_REGION(phase), calls = STEP_COUNT / PHASE_COUNT;
        names[index].text = texts_add(&texts, phase_names[phase]);
        names[index].total_ticks = calls * STEP_NS;
        nodes[index] = (struct region_node){calls, calls * STEP_NS, LOOP_REGION, index, 0};
    }
    BODY_TAKE(&rank->body, STREAM_TEXT, 0, &texts);
    body_add(&rank->body, STREAM_REGION_NAMES, 0, names, COUNT_OF(names), sizeof *names);
    body_add(&rank->body, STREAM_REGIONS, 0, nodes, COUNT_OF(nodes), sizeof *nodes);
}

static void add_heap(struct rank *rank)
{
    sample_tree paths = {0};
    ARRAY(struct heap_site) sites = {0};
    struct heap_item heap = {.peak_serial = 1};
    uint32_t outer = grow_main(&paths, rank->model, 0);
    for (unsigned i = 0; i < HEAP_SITE_COUNT; i++) {
        struct heap_amount held = {(64 * MIB + model_draw(rank, i, 8 * MIB)) / (i + 1), i + 1};
        uint32_t path = grow(&paths, outer, model_frame(rank->model, model_kernels[i], 12), 0);
        ARRAY_PUSH(&sites, (struct heap_site){
                               .path = path, .allocated = held, .noted = held, .noted_serial = 1});
        heap.peak_block_bytes = heap.peak_bytes += held.bytes;
    }
    BODY_ADD_ITEM(&rank->body, STREAM_HEAP, OWNER_PROCESS, &heap);
    BODY_TAKE(&rank->body, STREAM_HEAP_PATHS, 0, &paths);
    BODY_TAKE(&rank->body, STREAM_HEAP_SITES, 0, &sites);
}

/* Each rank reads one shared file, and writes its own. */
static void add_io(struct rank *rank)
{
    byte_array names = {0};
    char own[64];
    snprintf(own, sizeof own, "%c/scratch/restart/part.%06d", IO_NAME_FILE, rank->number);
    uint32_t input = texts_add(&names, "f/scratch/mesh.dat"), output = texts_add(&names, own);
    sample_tree stacks = {0};
    uint32_t outer = grow_main(&stacks, rank->model, 0);
    uint32_t writer = grow(&stacks, outer, model_frame(rank->model, write_restart, 20), 0);
    uint32_t reading = grow(&stacks, outer, model_libc_frame(rank->model, "fread"), 0);
    uint32_t writing = grow(&stacks, writer, model_libc_frame(rank->model, "fwrite"), 0);
    uint64_t ns = NS_PER_MS + model_draw(rank, 0, NS_PER_MS);
    const struct io_site sites[] = {
        {reading, input, 0, IO_READ, .calls = 4, .bytes = 4 * MIB, .ticks = ns},
        {writer, output, 0, IO_OPEN, .calls = 1, .ticks = ns / 8},
        {writing, output, 0, IO_WRITE, .calls = 8, .bytes = 8 * MIB, .ticks = 2 * ns}};
    BODY_TAKE(&rank->body, STREAM_IO_NAMES, 0, &names);
    BODY_TAKE(&rank->body, STREAM_IO_STACKS, 0, &stacks);
    body_add(&rank->body, STREAM_IO_SITES, 0, sites, COUNT_OF(sites), sizeof *sites);
}

static void add_resident(struct rank *rank)
{
    struct resident_history history = {.point_count = RESIDENT_POINT_COUNT};
    uint64_t bytes = 280 * MIB + model_draw(rank, 0, 4096) * 4096;
    for (unsigned i = 0; i < RESIDENT_POINT_COUNT; i++)
        history.points[i] = (struct resident_point){RUN_NS / RESIDENT_POINT_COUNT * (i + 1), bytes,
                                                    bytes, bytes, bytes + 40 * MIB};
    BODY_ADD_ITEM(&rank->body, STREAM_RESIDENT, OWNER_KEEPER, &history);
}

static void add_process(struct rank *rank)
{
    const struct model *model = rank->model;
    static const char command[] = "./solver\0mesh.dat";
    body_add(&rank->body, STREAM_COMMAND, OWNER_PROCESS, command, sizeof command, 1);
    byte_array texts = {0};
    struct module_item modules[MODULE_COUNT];
    for (int i = 0; i < MODULE_COUNT; i++)
        modules[i] =
            (struct module_item){model->identities[i], texts_add(&texts, model->paths[i]), 0};
    BODY_TAKE(&rank->body, STREAM_TEXT, OWNER_PROCESS, &texts);
    body_add(&rank->body, STREAM_MODULES, OWNER_PROCESS, modules, MODULE_COUNT, sizeof *modules);
    struct ending_item ending = {.kind = ENDING_EXIT,
                                 .flags = ENDING_MAIN_THREAD,
                                 .epoch_ns = START_EPOCH_NS + RUN_NS - model_draw(rank, 0, 99999),
                                 .stack = {.depth = 2,
                                           .starter_slot = NO_SLOT,
                                           .frames = {{model_libc_frame(model, "exit"), 1},
                                                      {model_frame(model, solver_main, 62), 1}}}};
    BODY_ADD_ITEM(&rank->body, STREAM_ENDING, OWNER_PROCESS, &ending);
}

void rank_streams_add(struct rank *rank)
{
    add_process(rank);
    add_regions(rank);
    struct thread_item thread = {.finished_ticks = RUN_NS,
                                 .cpu_ns = STEP_COUNT * STEP_NS,
                                 .region_ticks = LOOP_END_NS,
                                 .thread_count = 1};
    thread.whole_samples = thread.samples = add_samples(rank);
    BODY_ADD_ITEM(&rank->body, STREAM_THREAD, 0, &thread);
    add_heap(rank);
    add_io(rank);
    add_resident(rank);
}
