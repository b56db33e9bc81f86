#include "runtime/heap/ledger.h"

#include <sys/mman.h>

#include "arch/clock.h"
#include "runtime/core/process.h"

enum { SPINS = 2000, NAP_NS = 50000, NAPS = 20000 };

struct ledger *ledger;

bool ledger_open(void)
{
    if (!ledger && (ledger = pages_alloc(sizeof *ledger)))
        RAW_CALL(SYS_madvise, ledger, sizeof *ledger, MADV_WIPEONFORK);
    if (!ledger)
        return false;
    struct stream stream =
        stream_open(&process.arena, STREAM_HEAP, OWNER_PROCESS, sizeof(struct heap_item));
    ledger->item = stream_append(&stream, &(struct heap_item){0}, 1, NEED_NAMES);
    return ledger->item;
}

void ledger_forget(void)
{
    if (ledger)
        *ledger = (struct ledger){.abandoned = false};
}

/* A signal handler may have left the holder by a jump, or never return to it. Naps are counted and
 * not timed, so that a process that was stopped does not give up. */
bool ledger_lock(void)
{
    uint64_t last_turn = 0;
    for (int waits = 0, naps = 0; naps < NAPS && !ledger->abandoned; waits++) {
        uint64_t turn = atomic_load_explicit(&ledger->turn, memory_order_relaxed);
        if (!(turn & 1) && atomic_compare_exchange_weak(&ledger->turn, &turn, turn + 1))
            return true;
        if (waits < SPINS)
            continue;
        naps = turn == last_turn ? naps + 1 : 0;
        last_turn = turn;
        clock_sleep(NAP_NS);
    }
    ledger->item->abandoned = true;
    ledger->abandoned = true;
    arena_set_flag(&process.arena, PROCESS_HEAP_INCOMPLETE);
    return false;
}

void ledger_unlock(void)
{
    uint64_t turn = atomic_load_explicit(&ledger->turn, memory_order_relaxed);
    atomic_store_explicit(&ledger->turn, turn + 1, memory_order_release);
}

bool ledger_may_hold(uint64_t address)
{
    uint64_t turn = atomic_load_explicit(&ledger->turn, memory_order_acquire);
    if (turn & 1 || blocks_find(&ledger->blocks, address))
        return true;
    atomic_thread_fence(memory_order_acquire);
    return turn != atomic_load_explicit(&ledger->turn, memory_order_relaxed);
}

struct heap_site *ledger_site(uint32_t site)
{
    return (struct heap_site *)((char *)process.arena.header + site);
}

static void add(struct heap_amount *sum, struct heap_amount amount)
{
    sum->bytes += amount.bytes;
    sum->blocks += amount.blocks;
}

void ledger_count_allocation(uint32_t site, struct heap_amount amount)
{
    if (!process_is_paused())
        add(&ledger_site(site)->allocated, amount);
}

void ledger_count_unfollowed(struct heap_amount amount)
{
    add(&ledger->item->unfollowed, amount);
    arena_set_flag(&process.arena, PROCESS_HEAP_INCOMPLETE);
}

void ledger_change(uint32_t offset, int64_t bytes, int64_t blocks)
{
    struct heap_item *item = ledger->item;
    struct heap_site *site = ledger_site(offset);
    uint64_t pause_clock = process_pause_clock();
    if (item->pause_clock & PAUSE_BIT && pause_measured_between(item->pause_clock, pause_clock))
        heap_note_peak(item);
    item->pause_clock = pause_clock;
    if (site->noted_serial != item->peak_serial) {
        site->noted = site->live;
        site->noted_serial = item->peak_serial;
    }
    add(&site->live, (struct heap_amount){(uint64_t)bytes, (uint64_t)blocks});
    item->live_bytes += (uint64_t)bytes;
    if (!(site->flags & HEAP_SITE_MAPS))
        item->live_block_bytes += (uint64_t)bytes;
    if (!(pause_clock & PAUSE_BIT))
        heap_note_peak(item);
}

void ledger_add_block(const struct heap_block *block)
{
    /* One that is still there was freed in a way that no stand-in sees. */
    if (heap_may_hold((const void *)block->address))
        ledger_remove_block(block->address);
    if (blocks_add(&ledger->blocks, block))
        ledger_change(block->site, (int64_t)block->bytes, block->blocks);
    else
        ledger_count_unfollowed((struct heap_amount){block->bytes, block->blocks});
}

struct heap_block ledger_remove_block(uint64_t address)
{
    struct heap_block *found = blocks_find(&ledger->blocks, address);
    if (!found)
        return (struct heap_block){0};
    struct heap_block block = *found;
    blocks_remove(&ledger->blocks, found);
    ledger_change(block.site, -(int64_t)block.bytes, -(int64_t)block.blocks);
    return block;
}
