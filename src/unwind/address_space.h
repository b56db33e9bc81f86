/* What the threads of a process share: its loaded modules, and the numbers given to them.
 *
 * Only the holder of `busy` writes. Readers take no lock: they copy a slot, and trust the copy if
 * the slot's serial is the same before and after. */
#ifndef HOOKLINE_UNWIND_ADDRESS_SPACE_H
#define HOOKLINE_UNWIND_ADDRESS_SPACE_H

#include <linux/limits.h>
#include <stdatomic.h>

#include "unwind/image.h"
#include "unwind/startup_set.h"
#include "unwind/unwind.h"

enum {
    MODULE_NAMES_A_SLOT = 2,
    MODULE_NONE = UINT16_MAX, /* as a slot */
    CODE_FILTER_WORDS = 512,
    CODE_FILTER_SHIFT = 18,
};

/* One loading of a file. */
struct module {
    struct image image;
    uint64_t link;
    const char *path;      /* only of a mapped file, which has no link */
    struct range name_end; /* the last bytes of the link's name */
    uint64_t fingerprint;
    uint32_t serial; /* never 0, and never used again */
    uint16_t slot;
    uint8_t name_space;
    bool permanent;
};

struct module_slot {
    _Atomic uint32_t serial;          /* 0 while the slot is free */
    _Atomic uint32_t number_plus_one; /* 0 until a frame needs it */
    uint64_t position;                /* orders the links of a namespace */
    struct module module;
};

struct module_code {
    _Atomic uint64_t low, high;
};

struct module_name {
    uint64_t hash; /* of path and identity */
    uint32_t number;
};

struct address_space {
    int pid;
    struct loader_anchors anchors;
    module_registrar *registrar;
    void *registrar_context;

    uint32_t slot_limit;
    struct module_code *code; /* apart from the slots, to be searched quickly */
    struct module_name *names;

    _Atomic uint32_t slot_count;
    _Atomic uint32_t last_slot_plus_one[LINK_NAMESPACES];
    _Atomic uint64_t code_filter[CODE_FILTER_WORDS]; /* a set bit: there may be code */

    _Alignas(64) atomic_bool busy;
    _Atomic int32_t misses_until_full_walk;
    uint32_t last_serial, sweep_at_count, name_count;
    uint64_t last_position;
    /* The writer's working memory, which would strain a signal handler's stack. */
    uint64_t heads[LINK_NAMESPACES];
    struct module draft, second_draft;
    char path[PATH_MAX], name[PATH_MAX];

    struct startup_set startup;
    struct module_slot slots[]; /* followed by `code` and `names` */
};

static inline bool address_space_try_lock(struct address_space *space)
{
    return !atomic_exchange_explicit(&space->busy, true, memory_order_acquire);
}

static inline void address_space_unlock(struct address_space *space)
{
    atomic_store_explicit(&space->busy, false, memory_order_release);
}

/* False for most words that are not addresses in a known module's code. */
static inline bool address_space_may_hold(const struct address_space *space, uint64_t address)
{
    uint64_t bit = address >> CODE_FILTER_SHIFT;
    const _Atomic uint64_t *word = &space->code_filter[bit / 64 % CODE_FILTER_WORDS];
    return address >> FRAME_ADDRESS_BITS == 0 &&
           (atomic_load_explicit(word, memory_order_relaxed) >> bit % 64 & 1);
}

#endif
