/* The node's trace file, which only grows. What the file system does not take waits in memory. */
#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include "base/alloc.h"
#include "keeper/keeper.h"

#define RETRY_INTERVAL_NS NS_PER_S

enum { MOST_WAITING_BYTES = 64 << 20 };

struct trace_writer {
    char *path;
    int descriptor;
    ARRAY(char) waiting;
    uint64_t written_bytes, retry_ns;
};

struct trace_errand {
    struct errand errand;
    struct trace_writer *writer;
    char *bytes;
    size_t count;
    bool at_once;
    uint64_t written_bytes;
};

static bool write_waiting(struct trace_writer *writer)
{
    if (writer->descriptor < 0)
        writer->descriptor = open(writer->path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    for (size_t done = 0; done < writer->waiting.count;) {
        ssize_t written =
            pwrite(writer->descriptor, writer->waiting.items + done, writer->waiting.count - done,
                   (off_t)(writer->written_bytes + done));
        if (written <= 0)
            return false;
        done += (size_t)written;
    }
    writer->written_bytes += writer->waiting.count;
    writer->waiting.count = 0;
    return true;
}

static void write_blocks(struct errand *errand)
{
    struct trace_errand *own = (struct trace_errand *)errand;
    struct trace_writer *writer = own->writer;
    if (own->count) {
        ARRAY_EXTEND(&writer->waiting, writer->waiting.count + own->count);
        memcpy(writer->waiting.items + writer->waiting.count - own->count, own->bytes, own->count);
    }
    bool failed =
        (own->at_once || clock_ns(CLOCK_MONOTONIC) >= writer->retry_ns) && !write_waiting(writer);
    if (failed)
        writer->retry_ns = clock_ns(CLOCK_MONOTONIC) + RETRY_INTERVAL_NS;
    /* The record needs the last of the room more. And closing shows other nodes the blocks. */
    bool is_broken = failed && ftruncate(writer->descriptor, (off_t)writer->written_bytes) != 0;
    if (writer->descriptor >= 0 && (is_broken || own->at_once)) {
        close(writer->descriptor);
        writer->descriptor = -1;
    }
    own->written_bytes = writer->written_bytes;
}

static void finish(struct keeper *keeper, struct errand *errand)
{
    struct trace_errand *own = (struct trace_errand *)errand;
    keeper->trace.written_bytes = own->written_bytes;
    keeper->trace.errand_count--;
    free(own->bytes);
    free(own);
}

void trace_file_send(struct keeper *keeper, bool at_once)
{
    struct trace_file *file = &keeper->trace;
    if (!keeper->claim.folder ||
        (at_once ? file->bytes == file->written_bytes : file->errand_count || !file->unsent.count))
        return;
    if (!file->writer) {
        file->writer = alloc_zeroed(1, sizeof *file->writer);
        file->writer->descriptor = -1;
        file->writer->path = alloc_format("%s/%s.keeper%d" TRACE_SUFFIX, keeper->claim.folder,
                                          keeper->node, (int)getpid());
    }
    struct trace_errand *own = alloc_zeroed(1, sizeof *own);
    *own = (struct trace_errand){.errand = {.work = write_blocks, .finish = finish},
                                 .writer = file->writer,
                                 .bytes = file->unsent.items,
                                 .count = file->unsent.count,
                                 .at_once = at_once};
    file->unsent = (__typeof__(file->unsent)){0};
    file->errand_count++;
    errands_send(&own->errand);
}

void trace_file_append(struct keeper *keeper, const struct trace_block *block)
{
    struct trace_file *file = &keeper->trace;
    size_t bytes = sizeof *block + block->stored_bytes;
    if (file->bytes + bytes > keeper->settings.trace_limit_bytes) {
        file->stopped_by = TRACE_FLAG_CUT;
    } else if (file->bytes - file->written_bytes > MOST_WAITING_BYTES) {
        file->stopped_by = TRACE_FLAG_DAMAGED;
    } else {
        ARRAY_EXTEND(&file->unsent, file->unsent.count + bytes);
        memcpy(file->unsent.items + file->unsent.count - bytes, block, bytes);
        file->bytes += bytes;
    }
}

void trace_file_free(struct trace_file *file)
{
    if (file->writer) {
        free(file->writer->path);
        free(file->writer->waiting.items);
    }
    free(file->writer);
    free(file->unsent.items);
    ZSTD_freeCCtx(file->compressor);
}
