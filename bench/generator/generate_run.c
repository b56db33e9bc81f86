/* Writes the records of a job that is too large to run here. The same arguments give the same
 * ranks. The late rank is the one at two thirds. */
#include <err.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "keeper/keeper.h"
#include "model.h"
#include "store/node_list.h"

#define USAGE "usage: generate_run FOLDER RANKS NODES [LEVEL]"

/* Timelines keep an instant every 2^LEVEL ns: 224 at this one, and 3,576, nearly full, at 24. */
enum { DEFAULT_LEVEL = 28, LEAST_LEVEL = 24, LAUNCH = 0x1a0c };

static int number_from(const char *text, long least, long most)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number < least || number > most)
        errx(2, "'%s' is not a number from %ld to %ld", text, least, most);
    return (int)number;
}

static struct packed_image pack_rank(const struct model *model, int number)
{
    struct rank rank = model_rank(model, number);
    rank_streams_add(&rank);
    mpi_streams_add(&rank);
    struct process_info info = {.launch = LAUNCH,
                                .started_epoch_ns = START_EPOCH_NS,
                                .seen = {RUN_NS, RUN_NS},
                                .cpu.user_ns = STEP_COUNT * STEP_NS,
                                .peak_resident_bytes =
                                    (300 << 20) + model_draw(&rank, 0, 4096) * 4096,
                                .recording_bytes = rank.body.count,
                                .sample_period_ns = SAMPLE_PERIOD_NS,
                                .pid = 1000 + number,
                                .rank = number,
                                .rank_count = model->rank_count,
                                .state = PROCESS_EXITED,
                                .flags = PROCESS_MPI_STARTED | PROCESS_MPI_FINALIZED |
                                         PROCESS_HAS_REGIONS | PROCESS_LAUNCHED,
                                .program = "solver"};
    struct packed_image image = records_pack(&info, rank.body.items, rank.body.count);
    free(rank.body.items);
    return image;
}

static void write_node(const struct model *model, const char *folder, int node, int node_count)
{
    static struct keeper keeper;
    snprintf(keeper.node, sizeof keeper.node, "node%04d", node);
    packed_images images = {0};
    int64_t ranks = model->rank_count;
    for (int64_t rank = ranks * node / node_count; rank < ranks * (node + 1) / node_count; rank++)
        ARRAY_PUSH(&images, pack_rank(model, (int)rank));
    char *path = alloc_format("%s/%s" RECORD_SUFFIX, folder, keeper.node);
    if (!records_write(&keeper, path, &images))
        err(1, "cannot write %s", path);
    ARRAY_EACH (image, &images)
        free(image->stored);
    free(images.items);
    free(path);
}

int main(int count, char **arguments)
{
    if (count != 4 && count != 5)
        errx(2, USAGE);
    struct model model = {.rank_count = number_from(arguments[2], 1, 1 << 24),
                          .level = DEFAULT_LEVEL};
    int node_count = number_from(arguments[3], 1, model.rank_count);
    if (count == 5)
        model.level = (unsigned)number_from(arguments[4], LEAST_LEVEL, SPAN_LAST_LEVEL);
    model.late_rank = model.rank_count * 2 / 3;
    model_find_modules(&model);
    if (mkdir(arguments[1], 0777) != 0)
        err(1, "cannot make %s", arguments[1]);
    char *nodes = alloc_format("node[0000-%04d]", node_count - 1);
    node_list_save(arguments[1], nodes);
    free(nodes);
    for (int node = 0; node < node_count; node++)
        write_node(&model, arguments[1], node, node_count);
    return 0;
}
