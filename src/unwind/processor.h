/* All that the unwinder knows about a processor: its registers and a few of its instructions. */
#ifndef HOOKLINE_UNWIND_PROCESSOR_H
#define HOOKLINE_UNWIND_PROCESSOR_H

#include <ucontext.h>

#include "unwind/memory.h"

#if defined(__x86_64__)
#include "unwind/x86_64.h"
#else
#include "unwind/aarch64.h"
#endif

/* The state of one frame. A stack pointer that is not known still holds a lower bound. */
struct registers {
    uint64_t pc;
    uint32_t known;   /* a bit for each register */
    bool interrupted; /* `pc` is the next instruction to run, and not a return address */
    uint64_t value[REGISTER_COUNT];
};

static inline bool registers_know(const struct registers *registers, uint64_t number)
{
    return number < REGISTER_COUNT && (registers->known >> number & 1);
}

static inline void registers_set(struct registers *registers, unsigned number, uint64_t value)
{
    registers->value[number] = value;
    registers->known |= 1U << number;
}

void processor_load_context(struct registers *registers, const ucontext_t *context);

/* Replaces the registers of a signal trampoline by those that the signal interrupted. */
bool processor_leave_signal(struct memory *memory, struct registers *registers);

/* A register outside `struct registers` that unwind tables may name. */
bool processor_constant_register(uint64_t number, uint64_t *value);

/* Whether `pc` is in the code that returns from a signal handler. */
bool processor_is_signal_return(struct memory *memory, uint64_t pc);

/* Whether `pc` starts the code to which makecontext has a coroutine return. */
bool processor_is_coroutine_base(struct memory *memory, uint64_t pc);

/* Whether this is a thread in the first instructions after clone, which have no unwind table. */
bool processor_is_new_thread(struct memory *memory, const struct registers *registers);

/* Where a call or a jump leads. */
struct branch {
    enum { BRANCH_NONE, BRANCH_DIRECT, BRANCH_THROUGH_SLOT, BRANCH_COMPUTED } kind;
    uint64_t address; /* the target, or the slot that holds it */
};

/* The call that ends at `return_address`. A direct one counts only if it stays inside `code`. */
struct branch processor_call_before(struct memory *memory, uint64_t return_address,
                                    struct range code);

/* The jump of the PLT entry or linker veneer at `address`, if it is one. */
struct branch processor_stub_jump(struct memory *memory, uint64_t address);

/* The next instruction from `*at` on that may be a tail call out of `function`. */
struct branch processor_next_exit(struct memory *memory, struct range function, uint64_t *at);

/* An instruction that copies the stack pointer to a preserved register, and what follows it. */
struct frame_setup {
    uint64_t end;                     /* of the instruction; 0 if there is none */
    uint32_t least_bytes, most_bytes; /* how far the stack pointer then is below the copy */
    uint8_t base;                     /* the register */
    bool is_record; /* it points at the caller's frame pointer and return address */
};

/* The last of them that ends inside `code`. */
struct frame_setup processor_last_frame_setup(struct memory *memory, struct range code);

/* Whether the instruction at `pc` shows that its function has no frame just now. */
bool processor_is_outside_frame(struct memory *memory, uint64_t pc);

#endif
