/* Writing the node's records: one file for each launch. */
#include <errno.h>
#include <unistd.h>
#include <zstd.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "base/file.h"
#include "keeper/keeper.h"
#include "link/plumbing.h"
#include "store/node_list.h"

/* A script may run a million commands. Beyond this many, the smallest are only counted. */
enum { FINISHED_LIMIT = 1024 };

#define SAVE_DELAY_NS NS_PER_S

struct packed_image records_pack(const struct process_info *info, const void *body,
                                 size_t body_bytes)
{
    struct packed_image image = {.info = *info};
    size_t bound = ZSTD_compressBound(body_bytes);
    image.stored = alloc_zeroed(bound, 1);
    size_t stored_bytes = ZSTD_compress(image.stored, bound, body, body_bytes, 1);
    if (ZSTD_isError(stored_bytes))
        stored_bytes = 0;
    image.stored = alloc_checked(realloc(image.stored, stored_bytes + 1));
    image.entry =
        record_entry_make(&image.info, CODEC_ZSTD, body_bytes, image.stored, stored_bytes);
    return image;
}

static void drop_smallest(struct keeper *keeper)
{
    struct packed_image *smallest = NULL;
    ARRAY_EACH (image, &keeper->finished)
        if (!(image->info.flags & PROCESS_MPI_STARTED) &&
            (!smallest || process_cpu_ns(&image->info) < process_cpu_ns(&smallest->info)))
            smallest = image;
    if (!smallest)
        return;
    keeper->unlisted_count++;
    if (smallest->info.state != PROCESS_REPLACED)
        keeper->unlisted_cpu_ns += cpu_time_ns(smallest->info.cpu);
    free(smallest->stored);
    const struct packed_image *end = keeper->finished.items + keeper->finished.count--;
    memmove(smallest, smallest + 1, (size_t)(end - smallest - 1) * sizeof *smallest);
}

void records_keep(struct keeper *keeper, struct packed_image image)
{
    if (keeper->finished.count >= FINISHED_LIMIT)
        drop_smallest(keeper);
    ARRAY_PUSH(&keeper->finished, image);
    keeper->unsaved = true;
    uint64_t soon_ns = clock_ns(CLOCK_MONOTONIC) + SAVE_DELAY_NS;
    if (process_did_work(&image.info) && soon_ns < keeper->save_due_ns)
        keeper->save_due_ns = soon_ns;
}

static struct output *find_output(const struct keeper *keeper, uint64_t launch)
{
    ARRAY_EACH (output, &keeper->outputs)
        if (output->launch == launch)
            return output;
    return NULL;
}

/* Only a launch that does real work gets a run of its own. */
static void claim_launch(struct keeper *keeper, const struct process_info *info)
{
    if (!info->launch || find_output(keeper, info->launch) || !process_did_work(info) ||
        plumbing_includes(info->program))
        return;
    char *folder = run_claim_launch(keeper->claim.folder, info->launch);
    /* The keeper's variables are those of its first launch. */
    if (folder && keeper->outputs.count == 1 && !keeper->outputs.items[0].launch)
        node_list_save_own(folder);
    if (folder && strcmp(folder, keeper->claim.folder) != 0) {
        ARRAY_PUSH(&keeper->outputs, (struct output){.launch = info->launch, .folder = folder});
    } else if (folder) {
        keeper->outputs.items[0].launch = info->launch;
        free(folder);
    }
}

static const struct output *output_of(const struct keeper *keeper, const struct process_info *info)
{
    const struct output *output = find_output(keeper, info->launch);
    return output ? output : keeper->outputs.items;
}

const char *records_folder(const struct keeper *keeper, const struct process_info *info)
{
    const struct output *output = output_of(keeper, info);
    return output ? output->folder : keeper->claim.folder;
}

/* A keeper that ran here before us may have left a record under the node's name. */
static char *choose_path(const struct keeper *keeper, const char *folder)
{
    char *path = alloc_format("%s/%s" RECORD_SUFFIX, folder, keeper->node);
    if (access(path, F_OK) != 0)
        return path;
    free(path);
    return alloc_format("%s/%s.keeper%d" RECORD_SUFFIX, folder, keeper->node, (int)getpid());
}

static struct record_header make_header(const struct keeper *keeper, const packed_images *images,
                                        bool counts_unlisted)
{
    struct record_header header = {.flags = RECORD_FINAL,
                                   .written_epoch_ns = clock_ns(CLOCK_REALTIME),
                                   .entry_count = images->count};
    memcpy(header.node, keeper->node, sizeof header.node);
    if (counts_unlisted) {
        header.unlisted_count = keeper->unlisted_count;
        header.unlisted_cpu_ns = keeper->unlisted_cpu_ns;
    }
    ARRAY_EACH (image, images)
        if (image->info.state == PROCESS_RUNNING)
            header.flags &= ~(uint32_t)RECORD_FINAL;
    record_header_seal(&header);
    return header;
}

static void put_record(FILE *out, struct record_header header, const packed_images *images)
{
    fwrite(&header, sizeof header, 1, out);
    ARRAY_EACH (image, images) {
        struct record_entry entry = image->entry;
        entry.checksum = record_entry_checksum(&entry, &image->info);
        fwrite(&entry, sizeof entry, 1, out);
        fwrite(&image->info, sizeof image->info, 1, out);
        fwrite(image->stored, 1, entry.stored_bytes, out);
    }
}

static bool write_file(const char *path, struct record_header header, const packed_images *images,
                       bool durably)
{
    char *draft_path = file_draft_path(path);
    FILE *draft = fopen(draft_path, "wxe");
    if (draft) {
        put_record(draft, header, images);
        if (durably && fflush(draft) == 0)
            fdatasync(fileno(draft));
    }
    bool written = draft && file_publish(draft, draft_path, path);
    int cause = errno;
    free(draft_path);
    errno = cause;
    return written;
}

bool records_write(const struct keeper *keeper, const char *path, const packed_images *images)
{
    return write_file(path, make_header(keeper, images, false), images, false);
}

static bool write_record(const struct keeper *keeper, struct output *output,
                         const packed_images *images, bool durably)
{
    packed_images own = {0};
    ARRAY_EACH (image, images)
        if (output_of(keeper, &image->info) == output)
            ARRAY_PUSH(&own, *image);
    if (own.count == 0)
        return true;
    if (!output->path)
        output->path = choose_path(keeper, output->folder);
    bool written = write_file(
        output->path, make_header(keeper, &own, output == keeper->outputs.items), &own, durably);
    int cause = errno;
    free(own.items);
    errno = cause;
    return written;
}

static void note_failure(struct keeper *keeper, const struct output *output)
{
    free(keeper->save_problem);
    keeper->save_problem = alloc_format("cannot write %s: %s", output->path, strerror(errno));
    if (watched_supervised(keeper))
        return;
    ARRAY_EACH (watched, &keeper->watched) {
        if (keeper->told_save_problem || (*watched)->log_descriptor < 0)
            continue;
        job_log_print(*watched, "%s; the program goes on, but its data may be lost",
                      keeper->save_problem);
        keeper->told_save_problem = true;
    }
}

/* What a process did up to now, or all of it if it has just died. */
static void add_live_images(struct keeper *keeper, packed_images *images)
{
    watched_observe_all(keeper);
    ARRAY_EACH (watched, &keeper->watched) {
        if ((*watched)->done)
            continue;
        tracing_drain(keeper, *watched, true);
        ARRAY_PUSH(images, watched_pack(*watched));
    }
}

bool records_hand_over(struct keeper *keeper, int descriptor)
{
    FILE *out = fdopen(dup(descriptor), "w");
    if (!out)
        return false;
    packed_images images = {0};
    blocked_sample_all(keeper);
    add_live_images(keeper, &images);
    size_t live_count = images.count;
    ARRAY_EACH (image, &keeper->finished)
        ARRAY_PUSH(&images, *image);
    put_record(out, make_header(keeper, &images, false), &images);
    for (size_t i = 0; i < live_count; i++)
        free(images.items[i].stored);
    free(images.items);
    bool written = !ferror(out);
    return fclose(out) == 0 && written;
}

void records_save(struct keeper *keeper, bool durably)
{
    packed_images images = {0};
    if (keeper->claim.folder) {
        add_live_images(keeper, &images);
        if (keeper->outputs.count == 0)
            ARRAY_PUSH(&keeper->outputs,
                       (struct output){.folder = alloc_text(keeper->claim.folder)});
    }
    size_t live_count = images.count;
    if (keeper->claim.folder && (live_count || keeper->unsaved)) {
        /* Launches that have ended take the lower numbers. */
        ARRAY_EACH (image, &keeper->finished) {
            claim_launch(keeper, &image->info);
            ARRAY_PUSH(&images, *image);
        }
        for (size_t i = 0; i < live_count; i++)
            claim_launch(keeper, &images.items[i].info);
        free(keeper->save_problem);
        keeper->save_problem = NULL;
        ARRAY_EACH (output, &keeper->outputs)
            if (!write_record(keeper, output, &images, durably))
                note_failure(keeper, output);
    }
    keeper->unsaved = keeper->save_problem;
    keeper->save_due_ns = UINT64_MAX;
    for (size_t i = 0; i < live_count; i++)
        free(images.items[i].stored);
    free(images.items);
}
