/* From a call's two return addresses to its count in the arena. One thread at a time may add, with
 * signals blocked; other threads and the code that a signal interrupted may be looking meanwhile.
 */
#ifndef HOOKLINE_RUNTIME_ARC_TABLE_H
#define HOOKLINE_RUNTIME_ARC_TABLE_H

#include "arena/stream.h"

struct arc_entry {
    uint64_t caller, callee; /* the second is 0 in a free entry, and is set last */
    struct call_arc_item *item;
    uint64_t closings; /* how many libraries had been closed when it was last found right */
};

struct arc_index {
    size_t mask;
    struct arc_entry entries[] __attribute__((aligned(sizeof(struct arc_entry))));
};

struct arc_table {
    struct arc_index *index; /* NULL until the first arc */
    struct call_arc_item *lost;
    bool full;
    unsigned patience;
    size_t entry_count;
    struct stream items;
    struct unwinder *unwinder;
};

enum { ARC_CALLEE_SHIFT = 13, ARC_HASH_FACTOR = 0x61c88647, ARC_HASH_SHIFT = 26 };

static inline size_t arc_hash(uint64_t caller, uint64_t callee)
{
    return (caller + (callee << ARC_CALLEE_SHIFT)) * ARC_HASH_FACTOR >> ARC_HASH_SHIFT;
}

/* NULL if there is none. `*outdated` is set if one has to be checked first. */
static inline struct call_arc_item *arc_table_find(const struct arc_table *table, uint64_t caller,
                                                   uint64_t callee, uint64_t closings,
                                                   bool *outdated)
{
    const struct arc_index *index = __atomic_load_n(&table->index, __ATOMIC_ACQUIRE);
    for (size_t at = arc_hash(caller, callee); index; at++) {
        const struct arc_entry *entry = &index->entries[at & index->mask];
        uint64_t found = __atomic_load_n(&entry->callee, __ATOMIC_ACQUIRE);
        if (found == callee && entry->caller == caller) {
            if (entry->closings == closings)
                return entry->item;
            *outdated = true;
        } else if (!found) {
            break;
        }
    }
    return NULL;
}

/* Of a zeroed table. Returns false if there is no room. */
bool arc_table_open(struct arc_table *table, uint32_t owner);

/* Gives `lost` if the arc cannot be kept. */
struct call_arc_item *arc_table_add(struct arc_table *table, uint64_t caller, uint64_t callee,
                                    uint64_t closings);

#endif
