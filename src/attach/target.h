/* The process to be sampled: whether and how that is allowed, and what /proc tells of it. */
#ifndef HOOKLINE_ATTACH_TARGET_H
#define HOOKLINE_ATTACH_TARGET_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"

enum target_method { METHOD_PERF, METHOD_PERF_WITHOUT_KERNEL, METHOD_PTRACE };

struct target {
    int pid;
    int reader_tid; /* a live thread: the main one has no memory once it has exited */
    enum target_method method;
};

/* `pid` may be that of any thread. Returns NULL, or a new string with the cause and the remedy. */
char *target_open(struct target *target, int pid);

typedef ARRAY(int) thread_ids;

/* The live threads, in ascending order. It also renews `reader_tid`. The caller frees them. */
thread_ids target_threads(struct target *target);

/* Returns false if the thread is gone. */
bool target_thread_cpu(const struct target *target, int tid, uint64_t *cpu_ns);

struct thread_position {
    enum { THREAD_UNREADABLE, THREAD_RUNNING, THREAD_BLOCKED } state;
    long call; /* -1 outside a system call */
    uint64_t pc, sp;
};

struct thread_position target_thread_position(const struct target *target, int tid);

/* The number after a label in a file of /proc, or 0. */
uint64_t target_field(const char *text, const char *label);

#endif
