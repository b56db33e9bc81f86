#include "link/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "arch/clock.h"
#include "format/hash.h"

long proc_read(int pid, const char *name, char *text, size_t capacity)
{
    char path[96];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    text[0] = '\0';
    long descriptor = RAW_CALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return descriptor;
    long length = RAW_CALL(SYS_read, descriptor, text, capacity - 1);
    RAW_CALL(SYS_close, descriptor);
    if (length > 0)
        text[length] = '\0';
    return length;
}

bool proc_identify_file(int folder, const char *path, struct stat *status)
{
    struct statx known = {0};
    long result = RAW_CALL(SYS_statx, folder, path, AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                           STATX_TYPE | STATX_INO, &known);
    if (result == -ENOSYS || result == -EPERM) /* before Linux 4.11, or in an old container */
        return RAW_CALL(SYS_newfstatat, folder, path, status, AT_EMPTY_PATH) == 0;
    *status = (struct stat){.st_dev = makedev(known.stx_dev_major, known.stx_dev_minor),
                            .st_ino = known.stx_ino,
                            .st_mode = known.stx_mode};
    return result == 0;
}

uint64_t proc_executable(int pid)
{
    char path[32];
    struct stat status = {0};
    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    return proc_identify_file(AT_FDCWD, path, &status) ? hash_word(status.st_dev, status.st_ino)
                                                       : 0;
}

/* As proc(5) numbers them. */
enum {
    FIELD_PARENT = 4,
    FIELD_USER = 14,
    FIELD_SYSTEM = 15,
    FIELD_THREADS = 20,
    FIELD_START = 22,
    FIELD_RESIDENT = 24,
    FIELD_STATUS = 52
};

bool proc_status(int pid, struct proc_status *status)
{
    char text[1200];
    proc_read(pid, "stat", text, sizeof text);
    /* The name before this bracket may hold blanks and brackets itself. */
    char *next = strrchr(text, ')');
    if (!next || strlen(next) < 4)
        return false;
    char state = next[2];
    next += 3;
    uint64_t fields[FIELD_STATUS + 1];
    for (int field = FIELD_PARENT; field <= FIELD_STATUS; field++)
        fields[field] = strtoull(next, &next, 10);

    uint64_t tick_ns = NS_PER_S / (uint64_t)sysconf(_SC_CLK_TCK);
    *status = (struct proc_status){
        .ended = (state == 'Z' || state == 'X') && fields[FIELD_THREADS] <= 1,
        .stopped = state == 'T' || state == 't',
        .wait_status = state == 'Z' && fields[FIELD_THREADS] <= 1 ? (int)fields[FIELD_STATUS] : -1,
        .resident_bytes = fields[FIELD_RESIDENT] * (uint64_t)sysconf(_SC_PAGESIZE),
        .parent_pid = (int)fields[FIELD_PARENT],
        .thread_count = (int)fields[FIELD_THREADS],
        .cpu = {fields[FIELD_USER] * tick_ns, fields[FIELD_SYSTEM] * tick_ns},
        .started_boot_ns = fields[FIELD_START] * tick_ns,
    };
    return true;
}
