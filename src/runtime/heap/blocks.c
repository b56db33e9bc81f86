#include "runtime/heap/blocks.h"

#include <string.h>
#include <sys/mman.h>

#include "format/hash.h"
#include "runtime/core/export.h"
#include "runtime/core/process.h"

enum { FIRST_SLOT_COUNT = 1024 };

EXPORT uint64_t hookline_internal_heap_filter[(1 << HEAP_FILTER_BITS) / 64];

/* How many blocks are behind each bit of the filter. */
static uint8_t filter_counts[1 << HEAP_FILTER_BITS];

void blocks_clear_filter(void)
{
    memset(hookline_internal_heap_filter, 0, sizeof hookline_internal_heap_filter);
    memset(filter_counts, 0, sizeof filter_counts);
}

static size_t home_of(uint64_t address, size_t slot_count)
{
    return hash_word(0, address >> 3) & (slot_count - 1);
}

struct heap_block *blocks_find(const struct blocks *blocks, uint64_t address)
{
    size_t slot_count = blocks->slot_count; /* first: the slots are then at least that many */
    struct heap_block *slots = blocks->slots;
    size_t at = home_of(address, slot_count);
    for (size_t probes = 0; probes < slot_count; probes++, at = (at + 1) & (slot_count - 1)) {
        uint64_t found = __atomic_load_n(&slots[at].address, __ATOMIC_RELAXED);
        if (!found)
            break;
        if (found == address)
            return &slots[at];
    }
    return NULL;
}

static void place(struct heap_block *slots, size_t slot_count, const struct heap_block *block)
{
    size_t at = home_of(block->address, slot_count);
    while (slots[at].address)
        at = (at + 1) & (slot_count - 1);
    slots[at] = *block;
}

/* The old slots give up their memory but stay mapped, for those who search without the lock. */
static bool grow(struct blocks *blocks)
{
    struct heap_block *old = blocks->slots;
    size_t old_count = blocks->slot_count, count = old ? 2 * old_count : FIRST_SLOT_COUNT;
    size_t bytes = count * sizeof *old;
    struct heap_block *slots = bytes <= process.arena.bytes / 8 * 3
                                   ? arena_private_alloc(&process.arena, bytes, NEED_DETAIL)
                                   : NULL;
    if (!slots)
        return false;
    for (size_t i = 0; old && i < old_count; i++)
        if (old[i].address)
            place(slots, count, &old[i]);
    blocks->slots = slots;
    blocks->slot_count = count;
    if (old)
        RAW_CALL(SYS_madvise, old, old_count * sizeof *old, MADV_DONTNEED);
    __atomic_fetch_sub(&process.arena.header->info.recording_bytes, old_count * sizeof *old,
                       __ATOMIC_RELAXED);
    return true;
}

/* A count that has reached its limit is no longer known, and so stays. */
static void count_in_filter(uint64_t address, int change)
{
    uint32_t at = heap_filter_place(address);
    uint8_t *count = &filter_counts[at];
    if (*count != UINT8_MAX)
        *count = (uint8_t)(*count + change);
    uint64_t *word = &hookline_internal_heap_filter[at / 64], bit = 1ULL << at % 64;
    __atomic_store_n(word, *count ? *word | bit : *word & ~bit, __ATOMIC_RELAXED);
}

bool blocks_add(struct blocks *blocks, const struct heap_block *block)
{
    if (2 * blocks->count >= blocks->slot_count && !blocks->cannot_grow)
        blocks->cannot_grow = !grow(blocks);
    if (blocks->count >= blocks->slot_count / 8 * 7)
        return false;
    place(blocks->slots, blocks->slot_count, block);
    blocks->count++;
    count_in_filter(block->address, 1);
    return true;
}

/* Later blocks move up into the gap, so that searches stay short however many have come and gone.
 */
void blocks_remove(struct blocks *blocks, struct heap_block *found)
{
    struct heap_block *slots = blocks->slots;
    size_t mask = blocks->slot_count - 1, gap = (size_t)(found - slots);
    count_in_filter(found->address, -1);
    for (size_t at = (gap + 1) & mask; slots[at].address; at = (at + 1) & mask) {
        if (((at - home_of(slots[at].address, mask + 1)) & mask) >= ((at - gap) & mask)) {
            slots[gap] = slots[at];
            gap = at;
        }
    }
    slots[gap].address = 0;
    blocks->count--;
}

bool blocks_are_crowded(const struct blocks *blocks)
{
    return blocks->cannot_grow && blocks->count >= blocks->slot_count / 8 * 5;
}
