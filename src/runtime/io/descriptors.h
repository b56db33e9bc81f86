/* Which file each descriptor stands for. The kernel is asked at its first use, so it does not
 * matter how the program came by it. All threads share this, and it is safe in a signal handler. */
#ifndef HOOKLINE_RUNTIME_IO_DESCRIPTORS_H
#define HOOKLINE_RUNTIME_IO_DESCRIPTORS_H

#include "runtime/core/thread.h"

/* 0 for what is not recorded: sockets, unnamed pipes, folders, /proc and /sys. `path` is what it
 * has just been opened by, or NULL. Without a thread, only what is known already. */
uint64_t descriptors_file(struct thread *thread, int descriptor, const char *path);

#endif
