/* One thread's named regions. Only that thread writes them, and a sample may interrupt it. */
#ifndef HOOKLINE_RUNTIME_REGIONS_H
#define HOOKLINE_RUNTIME_REGIONS_H

#include "arena/stream.h"

/* The length of a name that ends in a NUL. */
#define LENGTH_UNKNOWN UINT32_MAX

/* The step from a parent node to the child of some name: an entry of the table, and of the stack of
 * open regions. `text` and `length` are as the program gave them if that text can never change, and
 * otherwise those of our copy. Nothing reads through `text`. */
struct region_step {
    const char *text;
    uint32_t length;
    uint32_t parent;
    uint32_t node;
    uint32_t node_offset, name_offset; /* in the arena */
    uint32_t unused;
};

struct known_name {
    const char *text; /* our copy; NULL in a free entry */
    uint32_t length;
    uint32_t hash;
    uint32_t index, offset;
    uint32_t dropped_node,
        dropped_node_offset; /* counts its calls in contexts that found no room */
};

struct regions {
    struct region_step *top, *last, *stack; /* the bottom is the root, which never closes */
    struct region_step *steps;
    size_t step_mask;
    char *base;
    struct thread_item *item;

    size_t step_count;
    uint64_t unstacked_calls; /* open, but deeper than the stack can hold */
    struct known_name *names;
    size_t name_mask;
    struct known_name dropped_name;
    struct stream node_stream, name_stream, text_stream;
};

/* NULL until the thread's first region. */
extern _Thread_local struct regions *regions_current;

/* Closes what an ending thread left open. */
void regions_leave_thread(struct regions *regions);

/* The rest is shared by the files of this folder. */

static inline struct region_node *region_node_at(const struct regions *regions, uint32_t offset)
{
    return (struct region_node *)(regions->base + offset);
}

static inline struct region_name *region_name_at(const struct regions *regions, uint32_t offset)
{
    return (struct region_name *)(regions->base + offset);
}

static inline uint32_t region_offset_of(const struct regions *regions, const void *item)
{
    return (uint32_t)((const char *)item - regions->base);
}

/* The matching entry, or the free one where it would go. */
static inline struct region_step *region_steps_find(const struct regions *regions, uint32_t parent,
                                                    const char *text, uint32_t length)
{
    uint64_t mixed = ((uintptr_t)text + ((uint64_t)parent << 24)) * 0x9e3779b97f4a7c15ULL;
    for (size_t at = mixed >> 38;; at++) {
        struct region_step *step = &regions->steps[at & regions->step_mask];
        if (__builtin_expect(step->text == text && step->parent == parent && step->length == length,
                             1) ||
            !step->text)
            return step;
    }
}

bool region_tree_open(struct regions *regions, uint32_t slot, struct thread_item *item);

/* The step from the innermost open region, found by the name's bytes and made if it is new. */
struct region_step region_tree_step(struct regions *regions, const char *text, uint32_t length);

/* Makes room for one more open region. */
bool region_stack_grow(struct regions *regions);

bool region_names_open(struct regions *regions, uint32_t slot);

/* The entry stays valid until the next call. A new name that finds no room is `dropped_name`. */
struct known_name *region_names_find(struct regions *regions, const char *text, uint32_t length);

#endif
