/* A page of a stack stays resident once it has been used, however briefly. So the lowest such page
 * is the high-water mark, and nothing needs to be painted or watched. */
#include <errno.h>
#include <sys/auxv.h>
#include <sys/uio.h>

#include "arch/arch.h"
#include "arena/arena.h"
#include "runtime/footprint/footprint.h"

enum { PAGES_AT_ONCE = 1024, HUGE_PAGE_BYTES = 2 << 20, READ_BYTES = 64 << 10 };

/* The main thread's stack is mapped only as far as it has grown. */
static uint64_t lowest_resident(uint64_t bottom, uint64_t top, uint64_t page_bytes)
{
    unsigned char resident[PAGES_AT_ONCE] = {0};
    uint64_t lowest = top, step = PAGES_AT_ONCE;
    while (step && top > bottom) {
        uint64_t pages = (top - bottom) / page_bytes < step ? (top - bottom) / page_bytes : step;
        uint64_t start = top - pages * page_bytes;
        long result = RAW_CALL(SYS_mincore, start, pages * page_bytes, resident);
        if (result != 0) {
            step = result == -ENOMEM ? pages / 2 : 0;
            continue;
        }
        uint64_t page = 0;
        while (page < pages && !(resident[page] & 1))
            page++;
        lowest = page < pages ? start + page * page_bytes : lowest;
        top = start;
    }
    return lowest;
}

/* Through the kernel, since the stack's thread may end meanwhile. Returns where it had to stop. */
static uint64_t skip_zeros(uint64_t address, uint64_t top)
{
    uint64_t *words = pages_alloc(READ_BYTES);
    bool found = !words;
    while (!found && address < top) {
        size_t wanted = top - address < READ_BYTES ? top - address : READ_BYTES;
        struct iovec to = {words, wanted}, from = {(void *)address, wanted};
        long got = RAW_CALL(SYS_process_vm_readv, RAW_CALL(SYS_gettid), &to, 1, &from, 1, 0);
        size_t count = got > 0 ? (size_t)got / sizeof *words : 0, zeros = 0;
        while (zeros < count && !words[zeros])
            zeros++;
        address += zeros * sizeof *words;
        found = zeros < count || !count;
    }
    pages_free(words, READ_BYTES);
    return address;
}

uint64_t stack_depth_bytes(uint64_t top, uint64_t bytes, bool thorough)
{
    /* A thread's descriptor lies above `top`, and takes that much from the other end. */
    uint64_t page_bytes = getauxval(AT_PAGESZ), margin_bytes = 2 * page_bytes;
    if (bytes <= 2 * margin_bytes || bytes > top)
        return 0;
    uint64_t bottom = (top - bytes + margin_bytes) & -page_bytes;
    uint64_t lowest = lowest_resident(bottom, top & -page_bytes, page_bytes);
    /* Huge pages and locked memory are resident without having been used. */
    if (lowest == bottom || lowest % HUGE_PAGE_BYTES == 0)
        return thorough ? top - skip_zeros(lowest, top) : 0;
    return top - lowest;
}
