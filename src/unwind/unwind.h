/* Call stacks from .eh_frame, of this process or of another one.
 *
 * Unless it says otherwise, every function here is safe in a signal handler: no heap, lock, stdio
 * or loader call, errno untouched, under 2 KiB of stack, and no fault whatever the memory holds.
 * The caller supplies all memory, zeroed and page-aligned; pages are touched only as needed. */
#ifndef HOOKLINE_UNWIND_UNWIND_H
#define HOOKLINE_UNWIND_UNWIND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#include "format/frame.h"
#include "format/loader.h"
#include "format/module.h"

/* The modules of one process, found as frames reach them. Its threads share it. */
struct address_space;

/* One thread's caches and working memory. It serves one address space, one unwinding at a time. */
struct unwinder;

/* Gives a newly seen module its number, or FRAME_MODULE_LIMIT if there is no room. It is called
 * once for each distinct path and identity, by one thread at a time, maybe in a signal handler. */
typedef uint32_t module_registrar(void *context, const char *path,
                                  const struct module_identity *identity);

/* Describes the calling process. Not for signal handlers. */
void loader_anchors_find(struct loader_anchors *anchors);

enum { MODULE_SLOTS = 8192 };

/* With room for that many modules at once, which is at most MODULE_SLOTS. */
size_t address_space_bytes(uint32_t slot_limit);

/* `pid` is 0 for the calling process. For another, the ID of any of its live threads will do; the
 * main thread's stops working when that thread exits. */
void address_space_init(struct address_space *space, uint32_t slot_limit, int pid,
                        const struct loader_anchors *anchors, module_registrar *registrar,
                        void *context);

size_t unwinder_bytes(void);
void unwinder_init(struct unwinder *unwinder, struct address_space *space);

/* Promises that in [low, high), all from the stack pointer upwards can be read directly. Any other
 * stack is read through the kernel. It may be called again, when another thread takes over. */
void unwinder_set_stack(struct unwinder *unwinder, uint64_t low, uint64_t high);

struct call_stack {
    uint64_t *frames; /* innermost first; a caller's address lies inside its call instruction */
    uint32_t capacity;
    uint32_t depth;
    /* Whether it reaches the root of its thread or coroutine. A stack deeper than `capacity` keeps
     * both of its ends, with MARKER_CUT_STACK between them, and counts as whole only if nothing but
     * repeats of a recursion were left out (those need no marker). */
    bool whole;
};

/* From the context that a signal handler received, or from getcontext. The stack is cut, maybe to
 * no frame at all, where it needs a new module while another thread is adding one. */
void unwind_context(struct unwinder *unwinder, const ucontext_t *context, struct call_stack *stack);

/* From all that the kernel tells of a thread that is blocked in another process. */
void unwind_blocked(struct unwinder *unwinder, uint64_t pc, uint64_t sp, struct call_stack *stack);

/* From a thread of another process that has gone on since its registers and the inner end of its
 * stack were copied. What lies beyond the copy is read as it is now. */
void unwind_copy(struct unwinder *unwinder, const ucontext_t *context, const void *copy,
                 size_t copy_bytes, struct call_stack *stack);

/* Reads the other process through this thread from now on. */
void unwinder_read_through(struct unwinder *unwinder, int tid);

/* The link-time addresses of a function, and of its entry in .eh_frame. */
struct unwind_row {
    uint64_t code, entry;
};

/* An ELF file in another process. All that it points to must outlast the address space. */
struct mapped_file {
    uint64_t start; /* of its header */
    const char *path;
    const struct unwind_row *rows; /* sorted; for a file without .eh_frame_hdr, or else NULL */
    size_t row_count;
};

/* For an address space with zeroed anchors, whose modules no loader lists. A file that has been
 * unmapped is noticed, and one that is known already is passed over. Returns whether it was new. */
bool unwinder_add_file(struct unwinder *unwinder, const struct mapped_file *file);

/* A call that is still in progress, maybe on another thread. */
struct call_site {
    uint64_t return_address, sp, frame_pointer;
};

void unwind_call(struct unwinder *unwinder, const struct call_site *site, struct call_stack *stack);

/* Whether the last stack may have been cut only because another thread was adding a module. */
bool unwind_was_contended(const struct unwinder *unwinder);

/* As unwind_call, but a stack deeper than `capacity` keeps only its inner end. */
void unwind_innermost(struct unwinder *unwinder, const struct call_site *site,
                      struct call_stack *stack);

#define CALL_SITE_OF_THIS_FUNCTION                                                                 \
    ((struct call_site){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(),  \
                        *(uintptr_t *)__builtin_frame_address(0)})

/* From one call site to that of its caller, for code that passes the same frames again and again.
 */
struct frame_step {
    int32_t frame_bytes;                         /* above the stack pointer, or the frame pointer */
    int32_t return_offset, frame_pointer_offset; /* from the frame's top; the second may be 0 */
    bool from_frame_pointer;
};

/* Returns false if the frame is not that simple. */
bool unwind_find_step(struct unwinder *unwinder, uint64_t return_address, struct frame_step *step);

/* Whether the step stays in the stack. It may have outlived its library. */
static inline bool unwind_step_fits(const struct frame_step *step, const struct call_site *site,
                                    uint64_t stack_top)
{
    uint64_t frame_top =
        (step->from_frame_pointer ? site->frame_pointer : site->sp) + (uint64_t)step->frame_bytes;
    int64_t frame_bytes = (int64_t)(frame_top - site->sp);
    return frame_top > site->sp && frame_top <= stack_top && step->return_offset < 0 &&
           step->return_offset >= -frame_bytes && step->frame_pointer_offset <= 0 &&
           step->frame_pointer_offset >= -frame_bytes;
}

/* It reads the stack unchecked, so the call must be one of this thread's. */
void unwind_take_step(const struct frame_step *step, struct call_site *site);

typedef void frame_receiver(void *context, const uint64_t *frames, uint32_t count);

/* For last words: gives every frame of a stack of any depth, innermost first, a batch at a time. It
 * starts from `context`, or from `site` if that is NULL. Returns the stack pointer of the root, or
 * 0 if the stack is cut. */
uint64_t unwind_all(struct unwinder *unwinder, const ucontext_t *context,
                    const struct call_site *site, frame_receiver *receive, void *receiver_context);

/* The frame of one code address. In that same rare case it is MARKER_UNKNOWN_CODE. */
uint64_t unwind_frame_at(struct unwinder *unwinder, uint64_t pc);

#endif
