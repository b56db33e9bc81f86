#include "runtime/calls/arc_table.h"

#include <sys/mman.h>

#include "arch/clock.h"
#include "runtime/core/process.h"

enum { FIRST_ENTRY_COUNT = 64, MOST_WAITS = 2000, WAIT_NS = 50000 };

static size_t index_bytes(size_t entry_count)
{
    return sizeof(struct arc_index) + entry_count * sizeof(struct arc_entry);
}

static void insert(struct arc_index *index, const struct arc_entry *entry)
{
    size_t at = arc_hash(entry->caller, entry->callee);
    while (index->entries[at & index->mask].callee)
        at++;
    struct arc_entry *place = &index->entries[at & index->mask];
    *place = (struct arc_entry){entry->caller, 0, entry->item, entry->closings};
    __atomic_store_n(&place->callee, entry->callee, __ATOMIC_RELEASE);
}

/* It stays mapped, since it may still be read, and then seems empty. */
static void retire(struct arc_index *index)
{
    size_t bytes = index_bytes(index->mask + 1);
    if (RAW_CALL(SYS_madvise, index, bytes, MADV_DONTNEED) == 0)
        __atomic_fetch_sub(&process.arena.header->info.recording_bytes, bytes, __ATOMIC_RELAXED);
}

static bool make_room(struct arc_table *table)
{
    struct arc_index *old = table->index;
    if (old && 2 * table->entry_count < old->mask)
        return true;
    size_t count = old ? 2 * (old->mask + 1) : FIRST_ENTRY_COUNT;
    struct arc_index *index = arena_private_alloc(&process.arena, index_bytes(count), NEED_DETAIL);
    if (!index)
        return false;
    index->mask = count - 1;
    for (size_t i = 0; old && i <= old->mask; i++)
        if (old->entries[i].callee)
            insert(index, &old->entries[i]);
    __atomic_store_n(&table->index, index, __ATOMIC_RELEASE);
    if (old)
        retire(old);
    return true;
}

/* Another thread may be adding a module. The wait is bounded, because it may also be this thread,
 * in the code that a signal interrupted. */
static bool find_frame(struct arc_table *table, uint64_t return_address, uint64_t *frame)
{
    for (;; table->patience--) {
        *frame = unwind_frame_at(table->unwinder, return_address - 1);
        if (*frame != frame_marker(MARKER_UNKNOWN_CODE) || !unwind_was_contended(table->unwinder))
            return true;
        if (!table->patience)
            return false;
        clock_sleep(WAIT_NS);
    }
}

/* A library that is loaded again and again keeps its entries. */
static struct call_arc_item *renew(struct arc_index *index, const struct arc_entry *wanted,
                                   const struct call_arc_item *frames)
{
    for (size_t at = arc_hash(wanted->caller, wanted->callee); index; at++) {
        struct arc_entry *entry = &index->entries[at & index->mask];
        if (!entry->callee)
            break;
        if (entry->callee == wanted->callee && entry->caller == wanted->caller &&
            entry->item->callee == frames->callee && entry->item->caller == frames->caller) {
            entry->closings = wanted->closings;
            return entry->item;
        }
    }
    return NULL;
}

struct call_arc_item *arc_table_add(struct arc_table *table, uint64_t caller, uint64_t callee,
                                    uint64_t closings)
{
    struct call_arc_item frames = {.source = CALLS_FROM_PG};
    if (!find_frame(table, caller, &frames.caller) || !find_frame(table, callee, &frames.callee))
        return table->lost;
    table->patience = MOST_WAITS;
    struct arc_entry entry = {caller, callee, NULL, closings};
    struct call_arc_item *known = renew(table->index, &entry, &frames);
    if (known)
        return known;
    entry.item = make_room(table) ? stream_append(&table->items, &frames, 1, NEED_DETAIL) : NULL;
    table->full = !entry.item;
    if (table->full)
        return table->lost;
    insert(table->index, &entry);
    table->entry_count++;
    return entry.item;
}

bool arc_table_open(struct arc_table *table, uint32_t owner)
{
    struct unwinder *unwinder = pages_alloc(unwinder_bytes());
    struct call_arc_item lost = {.caller = frame_marker(MARKER_DROPPED),
                                 .callee = frame_marker(MARKER_DROPPED),
                                 .source = CALLS_FROM_PG};
    table->items = stream_open(&process.arena, STREAM_CALL_ARCS, owner, sizeof lost);
    table->lost = unwinder ? stream_append(&table->items, &lost, 1, NEED_ESSENTIAL) : NULL;
    if (!table->lost) {
        pages_free(unwinder, unwinder_bytes());
        return false;
    }
    unwinder_init(unwinder, process.modules.space);
    table->unwinder = unwinder;
    table->patience = MOST_WAITS;
    return true;
}
