/* One thread's instrumented functions and the paths to them. Whatever adds runs with signals
 * blocked, and whatever only looks tolerates an addition by a handler that interrupts it. */
#ifndef HOOKLINE_RUNTIME_CALL_PATHS_H
#define HOOKLINE_RUNTIME_CALL_PATHS_H

#include "runtime/core/thread.h"

struct hook_key {
    uint64_t words[4];
};

/* A site is a place that calls the entry hook. Entries never move. */
struct hook_entry {
    struct hook_key key;
    union {
        struct { /* of a site; of a function, only the first two */
            struct hooked_function *function;
            uint32_t function_index;
            uint32_t unloads;       /* how many there had been when it was last checked */
            struct frame_step step; /* to the caller; zeroed if that is not simple */
        };
        struct { /* of a path */
            struct hooked_path *path;
            const struct hook_entry *home; /* itself, or the outer call that it repeats */
            uint32_t path_index;
            const struct hook_entry *site;
            /* Programs repeat themselves, so each path remembers which came next. */
            struct hook_entry *after_entry, *after_exit;
        };
    };
};

struct hook_table {
    size_t count, mask;
    struct hook_entry *slots[];
};

/* The stack frame that a hook is called from. An inlined function has that of its holder. */
struct hooked_frame {
    uint64_t sp;
    uint64_t top; /* the caller's stack pointer; 0 on another stack than the thread's */
    const uint64_t *return_slot;
    uint64_t return_word; /* once the slot holds another, the frame is gone */
    uint64_t return_address;
};

struct open_call {
    struct hooked_frame frame;
    const struct hook_entry *site, *home;
    struct hook_entry *path;
    const struct hook_entry *charged; /* its own path if it is timed, or else its caller's */
    bool timed, in_recursion;
};

struct call_paths {
    struct open_call *top, *last, *bottom; /* the bottom is the root, which never closes */
    struct hook_entry **expected;          /* the link that predicts the next path */
    const struct process_info *info;
    struct hook_table *table;
    struct thread_item *item;
    struct stack_extent stack;
    uint64_t busy_sp; /* of the hook that is at work, or 0 */
    bool keeps_no_paths, is_full;

    struct thread *thread;
    struct hook_entry root, no_site, *spare, *spare_end;
    struct stream functions, paths;
    struct sample_tree stacks;
};

/* How often the program has called dlclose. Another library may then take the same addresses. */
extern atomic_uint call_paths_unloads __attribute__((visibility("hidden")));

static inline bool site_is_current(const struct hook_entry *site)
{
    return site->unloads == atomic_load_explicit(&call_paths_unloads, memory_order_relaxed);
}

static inline bool hook_keys_equal(struct hook_key a, struct hook_key b)
{
    return a.words[0] == b.words[0] && a.words[1] == b.words[1] && a.words[2] == b.words[2] &&
           a.words[3] == b.words[3];
}

static inline struct hook_entry **hook_table_slot(struct hook_table *table, struct hook_key key)
{
    const uint64_t *words = key.words;
    uint64_t mixed = words[0] + 3 * words[1] + 9 * words[2] + 5 * words[3];
    for (size_t at = mixed * 0x9e3779b97f4a7c15 >> 36;; at++) {
        struct hook_entry **slot = &table->slots[at & table->mask];
        const struct hook_entry *entry = *slot;
        if (!entry || hook_keys_equal(entry->key, key))
            return slot;
    }
}

static inline struct hook_key site_key(uint64_t hook_return, uint64_t function)
{
    return (struct hook_key){{hook_return, function}};
}

static inline uint64_t site_function_address(const struct hook_entry *site)
{
    return site->key.words[1];
}

/* Samples hang beneath the open region and a team's starter, so paths are told apart by them too.
 */
static inline struct hook_key path_key(const struct call_paths *paths,
                                       const struct open_call *parent,
                                       const struct hook_entry *site, uint64_t return_address)
{
    return (struct hook_key){{(uintptr_t)parent->home, (uintptr_t)site, return_address,
                              (uint64_t)paths->item->region << 24 ^ paths->item->sync.sp}};
}

/* The calling thread's, made if need be; NULL if it is not recorded. */
struct call_paths *call_paths_open(void);

/* Both find or add, and return NULL if there is no room. `hook` is the call of the entry hook. */
const struct hook_entry *call_paths_site(struct call_paths *paths, uint64_t hook_return,
                                         uint64_t function);
struct hook_entry *call_paths_path(struct call_paths *paths, const struct open_call *parent,
                                   const struct hook_entry *site, const struct hooked_frame *frame,
                                   const struct call_site *hook);

void call_paths_forget(void);

#endif
