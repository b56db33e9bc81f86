/* The keeper's part in a table that a running program prints: it saves each rank's regions as they
 * were at the rank's call, and for rank 0 starts the process that makes the table. */
#include <inttypes.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "keeper/keeper.h"

/* Ranks that call together share a file. */
#define BATCH_NS (20 * NS_PER_MS)

/* Samples are most of an image, and naming them would be most of the merge. */
static size_t drop_samples(char *body, size_t body_bytes)
{
    size_t kept = 0;
    struct chunk chunk;
    for (size_t at = 0; at < body_bytes; at += chunk.bytes) {
        memcpy(&chunk, body + at, sizeof chunk);
        if (chunk.kind == STREAM_SAMPLES || chunk.kind == STREAM_BLOCKED ||
            chunk.kind == STREAM_TIMELINE)
            continue;
        memmove(body + kept, body + at, chunk.bytes);
        kept += chunk.bytes;
    }
    return kept;
}

static struct packed_image pack_at_call(struct watched *watched,
                                        const struct summary_request *request)
{
    size_t capacity = arena_used_bytes(&watched->arena);
    char *body = alloc_zeroed(capacity, 1);
    size_t body_bytes = drop_samples(body, arena_snapshot(&watched->arena, body, capacity));
    struct process_info info = watched_info_now(watched);
    info.seen = request->asked;
    /* Earlier summaries are no part of its wall time. */
    info.started.ns += request->spent.ns;
    info.started.ticks += request->spent.ticks;
    struct packed_image image = records_pack(&info, body, body_bytes);
    free(body);
    return image;
}

static char *name_folder(const struct keeper *keeper, const struct process_info *info,
                         uint64_t number)
{
    uint64_t job = info->launch && info->rank_count != 1
                       ? info->launch
                       : hash_bytes(hash_word(info->started.ns, (uint64_t)info->pid), keeper->node,
                                    sizeof keeper->node);
    return alloc_format(SUMMARY_FOLDER_FORMAT, keeper->claim.folder, job, number);
}

static struct summary_batch *batch_for(struct keeper *keeper, const char *folder)
{
    ARRAY_EACH (batch, &keeper->summary_batches)
        if (strcmp(batch->folder, folder) == 0)
            return batch;
    struct summary_batch *batch = ARRAY_ADD(&keeper->summary_batches);
    *batch = (struct summary_batch){.folder = alloc_text(folder),
                                    .due_ns = clock_ns(CLOCK_MONOTONIC) + BATCH_NS};
    return batch;
}

uint64_t summaries_due_ns(const struct keeper *keeper)
{
    return keeper->summary_batches.count ? keeper->summary_batches.items[0].due_ns : UINT64_MAX;
}

struct batch_errand {
    struct errand errand;
    struct summary_batch batch;
    struct record_header header;
    bool written;
};

static void write_batch(struct errand *errand)
{
    struct batch_errand *own = (struct batch_errand *)errand;
    const struct summary_batch *batch = &own->batch;
    char *path = alloc_format("%s/%s.%" PRIx64 RECORD_SUFFIX, batch->folder, own->header.node,
                              batch->due_ns);
    mkdir(batch->folder, 0777);
    own->written = records_publish(path, own->header, &batch->images, false);
    free(path);
}

static void finish_batch(struct keeper *keeper, struct errand *errand)
{
    struct batch_errand *own = (struct batch_errand *)errand;
    keeper->summary_failed |= !own->written;
    records_free(&own->batch.images);
    free(own->batch.folder);
    free(own);
}

/* Returns whether all are known to be written, which takes a patience above 0. */
static bool send_batches(struct keeper *keeper, uint64_t patience_ns)
{
    bool in_time = true;
    keeper->summary_failed = false;
    ARRAY_EACH (batch, &keeper->summary_batches) {
        struct batch_errand *own = alloc_zeroed(1, sizeof *own);
        *own = (struct batch_errand){.errand = {.work = write_batch, .finish = finish_batch},
                                     .batch = *batch,
                                     .header = records_begin_header(keeper, false)};
        in_time &= errands_await(keeper, &own->errand, patience_ns);
    }
    keeper->summary_batches.count = 0;
    return in_time && !keeper->summary_failed;
}

void summaries_save(struct keeper *keeper)
{
    send_batches(keeper, 0);
}

static bool start_printer(const struct keeper *keeper, const struct process_info *info,
                          const char *folder, enum summary_kind kind, const int *streams)
{
    char launch[24], rank_count[16];
    snprintf(launch, sizeof launch, "%" PRIx64, info->launch);
    snprintf(rank_count, sizeof rank_count, "%d", info->launch ? info->rank_count : 1);
    const char *arguments[PRINTER_ARGUMENT_COUNT + 1] = {
        PRINTER_NAME,
        [PRINTER_FOLDER] = folder,
        [PRINTER_RUN] = keeper->claim.folder,
        [PRINTER_LAUNCH] = launch,
        [PRINTER_RANK_COUNT] = rank_count,
        [PRINTER_OFT] = kind == SUMMARY_OFT ? "oft" : "",
    };
    return assistant_start(arguments, streams[0], streams[1]);
}

bool summaries_take(struct keeper *keeper, struct watched *watched,
                    const struct summary_request *request, const int *streams)
{
    if (!keeper->claim.folder || errands_are_overdue(2 * FILES_PATIENCE_NS))
        return false;
    const struct process_info *info = &watched->arena.header->info;
    char *folder = name_folder(keeper, info, request->number);
    struct summary_batch *batch = batch_for(keeper, folder);
    ARRAY_PUSH(&batch->images, pack_at_call(watched, request));
    bool taken = streams[0] < 0 || (send_batches(keeper, 2 * FILES_PATIENCE_NS) &&
                                    start_printer(keeper, info, folder, request->kind, streams));
    free(folder);
    return taken;
}
