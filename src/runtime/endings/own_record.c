#include <fcntl.h>
#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "arch/clock.h"
#include "runtime/core/process.h"
#include "runtime/core/text.h"
#include "runtime/endings/without_keeper.h"
#include "runtime/signals/signal_set.h"

#ifndef SYS_close_range
#define SYS_close_range 436
#endif

/* glibc's own name for clone, which sanitizers do not wrap. */
extern int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...);

enum { STACK_BYTES = 32768, LIKELY_DESCRIPTORS = 4096 };

struct own_record {
    char stack[STACK_BYTES];
    size_t file_bytes;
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

static void publish(const struct own_record *record)
{
    if (write_new_file(record->unfinished_path, (const char *)&record->header, record->file_bytes))
        RAW_CALL(SYS_renameat2, AT_FDCWD, record->unfinished_path, AT_FDCWD, record->path, 0);
    RAW_CALL(SYS_unlinkat, AT_FDCWD, record->unfinished_path, 0);
}

/* It may outlast the process, and must not keep its pipes open. */
static int publish_alone(void *record)
{
    if (RAW_CALL(SYS_close_range, 0, ~0U, 0) != 0)
        for (int descriptor = 0; descriptor < LIKELY_DESCRIPTORS; descriptor++)
            RAW_CALL(SYS_close, descriptor);
    publish(record);
    return 0;
}

/* A process cannot end while one of its threads waits for a file system, so a child writes. It
 * shares our memory, and raises no SIGCHLD. Returns whether it is done with the record. */
static bool publish_in_time(struct own_record *record, uint64_t patience_ns)
{
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + patience_ns;
    uint64_t mask = signal_mask_change(SIG_SETMASK, UINT64_MAX);
    int child = process.under_valgrind
                    ? -1
                    : __clone(publish_alone, record->stack + STACK_BYTES, CLONE_VM, record);
    signal_mask_change(SIG_SETMASK, mask);
    if (child < 0)
        publish(record);
    while (child > 0 && RAW_CALL(SYS_wait4, child, NULL, __WALL | WNOHANG, NULL) == 0) {
        if (clock_ns(CLOCK_MONOTONIC) >= deadline_ns)
            return false;
        clock_sleep(NS_PER_MS);
    }
    return true;
}

static void tell_of_delay(void)
{
    char bytes[256];
    struct text text = {bytes, sizeof bytes, 0};
    text_add(&text, "hookline: the run folder's file system is slow or does not answer; what was "
                    "recorded since the last checkpoint is saved only if it recovers\n");
    text_print(&text);
}

void own_record_write(uint64_t patience_ns)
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
    record->file_bytes = (size_t)(record->body - (const char *)&record->header) + body_bytes;
    if (publish_in_time(record, patience_ns))
        pages_free(record, sizeof *record + capacity);
    else if (record->info.rank <= 0)
        tell_of_delay();
}
