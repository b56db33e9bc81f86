/* One thread's records of I/O. A signal handler may do I/O at any moment, so whatever adds to them
 * runs with signals blocked, and whatever only looks tolerates such an addition. */
#ifndef HOOKLINE_RUNTIME_IO_THREAD_H
#define HOOKLINE_RUNTIME_IO_THREAD_H

#include "arena/sample_tree.h"
#include "runtime/core/thread.h"

/* Keys are hashes, and never 0. Entries never change. */
struct io_entry {
    uint64_t key;
    union {
        struct io_site *site;
        struct frame_step step; /* all 0 where the walk ends */
        uint64_t file;
    };
};

struct io_table {
    size_t mask, count;
    struct io_entry entries[];
};

enum { IO_STACK_DEPTH = 128, IO_MOST_ENTRIES = 1 << 17 };

struct io_thread {
    struct io_table *table;
    struct stack_extent stack;
    uint32_t stack_owner; /* which of the slot's threads that is of */
    struct stream names, sites;
    struct sample_tree stacks;
    struct unwinder *unwinder; /* a sample may interrupt others, so it is not shared */
    uint64_t other_files;
    struct io_site *last_resort; /* one for each operation */
    uint64_t frames[IO_STACK_DEPTH];
    char name[PATH_MAX + 1];
};

/* A file is the place of its name. */
static inline uint64_t io_file_make(uint32_t slot, uint32_t name)
{
    return (uint64_t)(slot + 1) << 32 | name;
}

static inline struct io_site io_site_make(uint64_t file, unsigned operation, uint32_t stack)
{
    return (struct io_site){.stack = stack,
                            .name = (uint32_t)file,
                            .name_slot = (uint16_t)((file >> 32) - 1),
                            .operation = (uint16_t)operation};
}

static inline const struct io_entry *io_thread_find(const struct io_thread *io, uint64_t key)
{
    const struct io_table *table = __atomic_load_n(&io->table, __ATOMIC_RELAXED);
    for (size_t at = key >> 1;; at++) {
        const struct io_entry *entry = &table->entries[at & table->mask];
        uint64_t found = __atomic_load_n(&entry->key, __ATOMIC_ACQUIRE);
        if (found == key || !found)
            return found ? entry : NULL;
    }
}

/* Returns the mask to restore. */
uint64_t io_block_signals(void);
void io_restore_signals(uint64_t mask);

/* The rest need signals blocked. */

/* Makes it at first use. Returns NULL if there is no room. */
struct io_thread *io_thread_of(struct thread *thread);

/* The same, with its unwinder, which a thread that uses only sockets never needs. */
bool io_thread_prepare_unwinder(struct thread *thread);

/* io_thread_keep may follow once if there is room. */
bool io_thread_make_room(struct io_thread *io);
void io_thread_keep(struct io_thread *io, struct io_entry entry);

#endif
