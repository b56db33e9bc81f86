/* A running thread at one instant, and how each processor's registers get there. */
#ifndef HOOKLINE_ATTACH_THREAD_COPY_H
#define HOOKLINE_ATTACH_THREAD_COPY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/user.h>
#include <ucontext.h>

struct thread_copy {
    ucontext_t context;
    const void *stack; /* from the stack pointer upwards; it lasts until the next snapshot */
    size_t stack_bytes;
    bool in_kernel;
};

/* The registers to ask of perf, which gives a word for each. */
extern const uint64_t thread_copy_perf_registers;
void thread_copy_load_perf(struct thread_copy *snapshot, const uint64_t *words);

/* Returns the stack pointer. */
uint64_t thread_copy_load_traced(struct thread_copy *snapshot,
                                 const struct user_regs_struct *registers);

/* A stop makes epoll_wait and a few other calls fail with EINTR. This changes the registers so that
 * the call goes on instead, and returns whether it had to. Not every processor allows it. */
extern const bool thread_copy_can_resume_calls;
bool thread_copy_resume_call(struct user_regs_struct *registers);

#endif
