#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>

#include "arch/clock.h"
#include "runtime/core/process.h"
#include "runtime/core/text.h"
#include "runtime/endings/without_keeper.h"

struct own_record {
    char path[PATH_MAX], unfinished_path[PATH_MAX];
    struct record_header header;
    struct record_entry entry;
    struct process_info info;
    char body[];
};

static void name_file(char *path, const char *suffix)
{
    struct text text = {path, PATH_MAX, 0};
    text_add(&text, process.arena.header->run_folder);
    text_add(&text, "/");
    text_add(&text, process.session.node);
    text_add(&text, ".pid");
    text_add_number(&text, (uint64_t)process.pid, 10);
    text_add(&text, suffix);
}

static bool write_new_file(const char *path, const char *bytes, size_t length)
{
    struct rlimit limit = {0};
    RAW_CALL(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
    if (length > limit.rlim_cur) /* the write would raise SIGXFSZ */
        return false;
    long file = RAW_CALL(SYS_openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    for (long written; length && (written = RAW_CALL(SYS_write, file, bytes, length)) > 0;) {
        bytes += written;
        length -= (size_t)written;
    }
    return RAW_CALL(SYS_close, file) == 0 && length == 0;
}

void own_record_write(void)
{
    size_t capacity = arena_used_bytes(&process.arena);
    struct own_record *record =
        process.arena.header->run_folder[0] ? pages_alloc(sizeof *record + capacity) : NULL;
    if (!record)
        return;
    size_t body_bytes = arena_snapshot(&process.arena, record->body, capacity);
    record->info = process.arena.header->info;
    record->entry =
        record_entry_make(&record->info, CODEC_NONE, body_bytes, record->body, body_bytes);
    record->header.flags = RECORD_FINAL;
    record->header.written_epoch_ns = clock_ns(CLOCK_REALTIME);
    record->header.entry_count = 1;
    memcpy(record->header.node, process.session.node, NODE_NAME_BYTES);
    record_header_seal(&record->header);

    name_file(record->path, RECORD_SUFFIX);
    name_file(record->unfinished_path, ".part");
    const char *start = (const char *)&record->header;
    if (write_new_file(record->unfinished_path, start, (size_t)(record->body - start) + body_bytes))
        RAW_CALL(SYS_renameat2, AT_FDCWD, record->unfinished_path, AT_FDCWD, record->path, 0);
    RAW_CALL(SYS_unlinkat, AT_FDCWD, record->unfinished_path, 0);
    pages_free(record, sizeof *record + capacity);
}
