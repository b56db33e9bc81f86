/* A thread's part in the process's memory: when it touched new pages, and how deep its stack went.
 * All of it is safe in a signal handler, and is for the thread itself unless it says otherwise. */
#ifndef HOOKLINE_RUNTIME_FOOTPRINT_H
#define HOOKLINE_RUNTIME_FOOTPRINT_H

#include <stdbool.h>

#include "format/footprint.h"

struct footprint {
    struct footprint_item *item; /* NULL if nothing is measured */
    struct touch_ring *ring;     /* made at the first touch */
    uint64_t stack_top, stack_bytes;
    uint64_t faults, peak_bytes, preemptions; /* when last read */
    uint64_t stack_due_ns, faults_at_stack;
};

struct thread;

void footprint_start(struct thread *thread);

/* After each sample. */
void footprint_sample(struct thread *thread, uint64_t stack_pointer, uint64_t now_ns,
                      bool in_kernel);

/* As the thread or the process ends. Any thread may. */
void footprint_settle(struct thread *thread);

/* stack_depth.c. How far below `top` a stack of that size has ever been used. Without `thorough`
 * it is 0 if finding out would take long. */
uint64_t stack_depth_bytes(uint64_t top, uint64_t bytes, bool thorough);

#endif
