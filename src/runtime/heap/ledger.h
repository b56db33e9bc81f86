/* Who holds how much. One lock guards it, which makes the peak one instant for all threads. */
#ifndef HOOKLINE_RUNTIME_HEAP_LEDGER_H
#define HOOKLINE_RUNTIME_HEAP_LEDGER_H

#include <stdatomic.h>

#include "format/heap.h"
#include "runtime/heap/blocks.h"
#include "runtime/heap/mappings.h"

struct ledger {
    struct heap_item *_Atomic item; /* NULL while nothing is recorded */
    atomic_bool abandoned;
    _Alignas(64) _Atomic uint64_t turn; /* odd while the lock is held */
    struct blocks blocks;
    struct mappings mappings;
};

/* NULL before the first opening. Any kind of fork leaves the child a closed one. */
extern struct ledger *ledger __attribute__((visibility("hidden")));

bool ledger_open(void);
void ledger_forget(void);

static inline bool ledger_is_open(void)
{
    return ledger && ledger->item && !ledger->abandoned;
}

/* Returns false, and closes the ledger, if the holder seems to be gone for good. */
bool ledger_lock(void);
void ledger_unlock(void);

/* Needs no lock. A true answer may be wrong. */
bool ledger_may_hold(uint64_t address);

/* The rest need the lock. A site is given by its offset in the arena. */

struct heap_site *ledger_site(uint32_t site);
void ledger_count_allocation(uint32_t site, struct heap_amount amount);
void ledger_count_unfollowed(struct heap_amount amount);
void ledger_change(uint32_t site, int64_t bytes, int64_t blocks);

void ledger_add_block(const struct heap_block *block);

/* The result's address is 0 if there was none. */
struct heap_block ledger_remove_block(uint64_t address);

#endif
