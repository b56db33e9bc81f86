/* Reading /proc, without the heap. Not for signal handlers. */
#ifndef HOOKLINE_LINK_PROC_H
#define HOOKLINE_LINK_PROC_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include "format/process.h"

/* Reads the start of /proc/PID/NAME and adds a NUL. Returns the length, or -errno. */
long proc_read(int pid, const char *name, char *text, size_t capacity);

/* Fills in only the device, inode and mode, which takes no answer from a file server. An empty
 * path stands for `folder` itself, which may then be any descriptor. */
bool proc_identify_file(int folder, const char *path, struct stat *status);

/* Identifies the file that a process runs. Returns 0 if it cannot be told. */
uint64_t proc_executable(int pid);

struct proc_status {
    bool ended; /* all of its threads have, though its parent may not know yet */
    bool stopped;
    int wait_status; /* once it has ended; -1 before */
    uint64_t resident_bytes;
    int parent_pid;
    int thread_count;
    struct cpu_time cpu;
    uint64_t started_boot_ns;
};

bool proc_status(int pid, struct proc_status *status);

#endif
