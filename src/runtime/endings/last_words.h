/* Writing endings and last stacks to the arena. All of it is safe in a signal handler, and for any
 * thread: they share one unwinder, under a lock for which none waits long. */
#ifndef HOOKLINE_RUNTIME_LAST_WORDS_H
#define HOOKLINE_RUNTIME_LAST_WORDS_H

#include <ucontext.h>

#include "format/arena.h"
#include "unwind/unwind.h"

/* Fills in the kind, the time and the calling thread's stack, which stays empty if `context` is
 * NULL. Returns the stack pointer of the stack's root, or 0. */
uint64_t last_words_draft(struct ending_item *draft, enum ending_kind kind,
                          const ucontext_t *context);

/* Replaces the one item of STREAM_ENDING, STREAM_HANDLED_SIGNAL or STREAM_TRACEBACK. */
void last_words_publish(enum stream_kind kind, const struct ending_item *draft);

/* If the program is ending from inside its handler of a signal, makes that signal the cause. */
void last_words_trace_to_handled_signal(struct ending_item *draft);

/* For a thread that did not cause the ending. */
void last_words_add_stack(const ucontext_t *context);

struct function_extent {
    uint64_t start, bytes; /* 0 if there is no such function */
};

/* Whether the stack has a frame in one of the functions. */
bool last_words_pass_through(const struct last_stack *stack,
                             const struct function_extent *functions, size_t count);

/* The path of the frame's module, or NULL. */
const char *last_words_module_path(uint64_t frame);

uint64_t last_words_frame_at(uint64_t address);
bool last_words_frame_step(uint64_t return_address, struct frame_step *step);

void last_words_forget(void);

/* The frame from which this thread called into the library, or 0. */
uint64_t last_words_calling_frame(void);

#endif
