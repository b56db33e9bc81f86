/* The one way to the unwound process's memory. No read faults, whatever the address. */
#ifndef HOOKLINE_UNWIND_MEMORY_H
#define HOOKLINE_UNWIND_MEMORY_H

#include <stddef.h>

#include "unwind/range.h"

enum {
    MEMORY_PAGE_BYTES = 4096, /* the smallest page of either processor */
    MEMORY_BLOCK_BYTES = 1024,
    MEMORY_BLOCKS = 12,
    MEMORY_SEGMENTS = 4,
    MEMORY_PIECES = 4,
};

struct memory {
    struct range stack;                     /* read directly in this unwinding */
    struct range segments[MEMORY_SEGMENTS]; /* read directly: a module that is never unloaded */
    struct range copied;                    /* of another process's stack, as it was earlier */
    const uint8_t *copy;
    struct range promised_stack;
    uint64_t proven_stack_low; /* the promised stack is known to be mapped from here upwards */
    int pid;                   /* 0 for the calling process */
    int thread;                /* the caller's thread ID, or 0 until this unwinding needs it */
    bool copying_refused;
    uint32_t kernel_reads, failures; /* running counts */
    uint32_t blocks_filled;
    uint64_t block_address[MEMORY_BLOCKS];
    uint8_t blocks[MEMORY_BLOCKS][MEMORY_BLOCK_BYTES];
};

/* Starts an unwinding: forgets the stack and all that the kernel has copied. */
void memory_begin(struct memory *memory);

/* Makes the next reads see the process as it is now. */
static inline void memory_forget_blocks(struct memory *memory)
{
    memory->blocks_filled = 0;
}

void memory_promise_stack(struct memory *memory, struct range stack);

/* Reads from `sp` upwards become direct if it lies in the promised stack. */
void memory_enter_stack(struct memory *memory, uint64_t sp);

/* Allows direct reads of ranges that stay mapped for good, in place of the earlier ones. */
void memory_trust(struct memory *memory, const struct range segments[MEMORY_SEGMENTS]);

/* The bytes from `address` on, at least one, or NULL. They last until the next read. */
const uint8_t *memory_view(struct memory *memory, uint64_t address, uint64_t *bytes);

bool memory_read(struct memory *memory, uint64_t address, void *out, size_t bytes);

/* Copies up to MEMORY_PIECES ranges end to end, in one system call and past the block cache. */
bool memory_gather(struct memory *memory, const struct range *pieces, unsigned count, void *out);

/* Copies a string with its terminator, and returns its length; -1 if unreadable or too long. */
long memory_read_string(struct memory *memory, uint64_t address, char *out, size_t capacity);

/* Only for an address that the caller has found inside `stack`. */
static inline uint64_t memory_stack_word(uint64_t address)
{
    uint64_t word;
    __builtin_memcpy(&word, (const void *)address, sizeof word);
    return word;
}

static inline bool memory_read_word(struct memory *memory, uint64_t address, uint64_t *word)
{
    if (__builtin_expect(!range_covers(memory->stack, address, sizeof *word), 0))
        return memory_read(memory, address, word, sizeof *word);
    *word = memory_stack_word(address);
    return true;
}

#endif
