#include "unwind/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

#include "arch/arch.h"

void memory_begin(struct memory *memory)
{
    memory->stack = (struct range){0, 0};
    memory->thread = 0;
    memory_forget_blocks(memory);
}

/* The kernel fetches the mask before it rejects `how`, so this changes nothing. */
static bool page_is_readable(uint64_t address)
{
    const int invalid_how = -1;
    uint64_t page = address & -(uint64_t)MEMORY_PAGE_BYTES;
    return page != 0 && RAW_CALL(SYS_rt_sigprocmask, invalid_how, page, 0, 8) == -EINVAL;
}

static bool gather_after_probing(const struct range *pieces, unsigned count, uint8_t *out)
{
    for (unsigned i = 0; i < count; i++) {
        struct range piece = pieces[i];
        if (piece.high <= piece.low)
            continue;
        /* No piece is longer than a page, so its ends tell. */
        bool one_page = piece.low / MEMORY_PAGE_BYTES == (piece.high - 1) / MEMORY_PAGE_BYTES;
        if (!page_is_readable(piece.low) || !(one_page || page_is_readable(piece.high - 1)))
            return false;
        memcpy(out, (const void *)piece.low, piece.high - piece.low);
        out += piece.high - piece.low;
    }
    return true;
}

static bool gather_by_kernel(struct memory *memory, const struct range *pieces, unsigned count,
                             void *out)
{
    struct iovec to = {out, 0};
    struct iovec from[MEMORY_PIECES];
    for (unsigned i = 0; i < count; i++) {
        from[i] = (struct iovec){(void *)pieces[i].low, pieces[i].high - pieces[i].low};
        to.iov_len += from[i].iov_len;
    }
    /* The process ID stops working once the main thread has exited. */
    if (memory->thread == 0)
        memory->thread = memory->pid != 0 ? memory->pid : (int)RAW_CALL(SYS_gettid);
    long copied = RAW_CALL(SYS_process_vm_readv, memory->thread, &to, 1, from, count, 0);
    if (memory->pid == 0 && (copied == -ENOSYS || copied == -EPERM || copied == -EACCES))
        memory->copying_refused = true;
    return copied == (long)to.iov_len;
}

bool memory_gather(struct memory *memory, const struct range *pieces, unsigned count, void *out)
{
    memory->kernel_reads++;
    if (!memory->copying_refused && gather_by_kernel(memory, pieces, count, out))
        return true;
    if (memory->copying_refused && gather_after_probing(pieces, count, out))
        return true;
    memory->failures++;
    return false;
}

static const uint8_t *fetch_block(struct memory *memory, uint64_t address)
{
    for (unsigned i = 0; i < MEMORY_BLOCKS && i < memory->blocks_filled; i++)
        if (memory->block_address[i] == address)
            return memory->blocks[i];

    unsigned oldest = memory->blocks_filled % MEMORY_BLOCKS;
    struct range block = {address, address + MEMORY_BLOCK_BYTES};
    memory->block_address[oldest] = UINT64_MAX;
    if (block.high == 0 || !memory_gather(memory, &block, 1, memory->blocks[oldest]))
        return NULL;
    memory->block_address[oldest] = address;
    memory->blocks_filled++;
    return memory->blocks[oldest];
}

void memory_promise_stack(struct memory *memory, struct range stack)
{
    memory->promised_stack = stack;
    memory->proven_stack_low = stack.high;
}

void memory_enter_stack(struct memory *memory, uint64_t sp)
{
    if (memory->pid != 0 || !range_holds(memory->promised_stack, sp))
        return;
    /* Epilogues leave saved registers just below the stack pointer. */
    uint64_t low = sp & -(uint64_t)MEMORY_PAGE_BYTES;
    /* After an overflow the stack pointer is in the guard, so each new depth is tried once. */
    if (low < memory->proven_stack_low) {
        if (fetch_block(memory, low) == NULL)
            return;
        memory->proven_stack_low = low;
    }
    memory->stack = (struct range){low, memory->promised_stack.high};
}

void memory_trust(struct memory *memory, const struct range segments[MEMORY_SEGMENTS])
{
    if (memory->pid == 0)
        memcpy(memory->segments, segments, sizeof memory->segments);
}

const uint8_t *memory_view(struct memory *memory, uint64_t address, uint64_t *bytes)
{
    const struct range *direct = range_holds(memory->stack, address) ? &memory->stack : NULL;
    for (unsigned i = 0; direct == NULL && i < MEMORY_SEGMENTS; i++)
        if (range_holds(memory->segments[i], address))
            direct = &memory->segments[i];
    if (direct != NULL) {
        *bytes = direct->high - address;
        return (const uint8_t *)address;
    }
    if (range_holds(memory->copied, address)) {
        *bytes = memory->copied.high - address;
        return memory->copy + (address - memory->copied.low);
    }
    uint64_t offset = address % MEMORY_BLOCK_BYTES;
    const uint8_t *block = fetch_block(memory, address - offset);
    *bytes = MEMORY_BLOCK_BYTES - offset;
    return block != NULL ? block + offset : NULL;
}

bool memory_read(struct memory *memory, uint64_t address, void *out, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        uint64_t available;
        const uint8_t *view = memory_view(memory, address + done, &available);
        if (view == NULL)
            return false;
        size_t part = available < bytes - done ? available : bytes - done;
        memcpy((uint8_t *)out + done, view, part);
        done += part;
    }
    return true;
}

long memory_read_string(struct memory *memory, uint64_t address, char *out, size_t capacity)
{
    for (size_t length = 0; length < capacity;) {
        uint64_t available;
        const uint8_t *view = memory_view(memory, address + length, &available);
        if (view == NULL)
            return -1;
        for (uint64_t i = 0; i < available && length < capacity; i++, length++) {
            out[length] = (char)view[i];
            if (view[i] == 0)
                return (long)length;
        }
    }
    return -1;
}
