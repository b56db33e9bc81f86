/* One thread's named regions. Only that thread writes them, and a sample may interrupt it. */
#ifndef HOOKLINE_RUNTIME_REGIONS_H
#define HOOKLINE_RUNTIME_REGIONS_H

#include "arena/stream.h"

/* The length of a name that ends in a NUL. */
#define LENGTH_UNKNOWN UINT32_MAX

/* How long a step's calls take; see brief_calls.h. */
struct step_pace {
    uint16_t typical_ticks; /* a call's self time if the step is brief, or else 0 */
    uint16_t calls;         /* timed since the last estimate, with their two sums */
    uint32_t self_ticks, total_ticks;
    uint32_t owed_ticks; /* of short calls, before it may be brief again */
};

struct brief_calls {
    uint32_t open_calls;               /* the innermost ones, which are untimed */
    uint32_t lent_ticks, credit_ticks; /* what those have taken, and may take */
    uint32_t calls_to_skip, first_calls;
    uint32_t reading_ticks, brief_ticks, long_ticks, sparse_ticks;
    uint64_t sighted_ticks; /* the latest of thread_item's */
    uint64_t random;
};

/* The step from a parent node to its child of some name. Programs repeat themselves, so each step
 * remembers which came after it, and most entries need no lookup. Steps never move. */
struct region_step {
    /* As the program gave them if that text can never change; otherwise they match no call. */
    const char *text;
    uint32_t length;
    uint32_t parent, node;
    uint32_t node_offset, name_offset, copy_offset; /* in the arena */
    uint32_t copy_length;
    struct step_pace pace;
    struct region_step *after_begin, *after_end;
};

struct step_table {
    struct region_step **slots;
    size_t count, mask;
};

struct known_name {
    const char *text; /* our copy; NULL in a free entry */
    uint32_t length;
    uint32_t hash;
    uint32_t index, offset;
    struct region_step *dropped_step; /* counts its calls in contexts that found no room */
};

struct regions {
    struct region_step **expected;             /* the link that predicts the next step */
    struct region_step **top, **last, **stack; /* the bottom is the root, which never closes */
    char *base;
    struct thread_item *item;
    bool timed;
    bool sparing; /* brief calls are timed on a subset */
    struct brief_calls brief;

    uint64_t unstacked_calls; /* open, but deeper than the stack can hold */
    struct step_table by_address, by_name;
    struct region_step root, dropped, *spare_steps, *spare_steps_end;
    struct known_name *names;
    size_t name_mask;
    struct known_name dropped_name;
    struct stream node_stream, name_stream, text_stream, details_stream, graft_stream;
    struct trace_writer *trace; /* NULL if it is not traced; a traced thread goes the slow way */
};

/* This thread's, made if need be; NULL if it is not recorded. */
struct regions *regions_of_thread(void);

/* Returns the step that it took, or NULL if the thread is not recorded. */
const struct region_step *regions_begin(const char *text, uint32_t length);
void regions_end(const char *text, uint32_t length);

/* The parts of regions_end, for interfaces that know a region by other means than its name. The
 * first gives NULL if there is nothing more to do, the next two if no such region is open. */
struct regions *regions_for_ending(void);
struct region_step **regions_find_open(const struct regions *regions, uint32_t name_offset);
struct region_step **regions_find_named(struct regions *regions, const char *text, uint32_t length);
void regions_close(struct regions *regions, struct region_step **open);

/* Of the step's name, made if need be; NULL if there is no room. */
struct region_details *regions_details(struct regions *regions, const struct region_step *step);

/* From now on the thread's outermost regions hang beneath a node of another thread, or for node 0
 * beneath nothing. Regions that it has open stay as they are. Returns the node that stands for it.
 */
uint32_t regions_graft(struct regions *regions, uint32_t slot, struct thread_item *item,
                       uint32_t starter_slot, uint32_t starter_node);

/* Closes what an ending thread left open. */
void regions_leave_thread(struct regions *regions);

/* In a forked child, whose regions belong to its parent's arena. */
void regions_forget(void);

static inline struct region_node *region_node_of(const struct regions *regions,
                                                 const struct region_step *step)
{
    return (struct region_node *)(regions->base + step->node_offset);
}

static inline struct region_name *region_name_at(const struct regions *regions, uint32_t offset)
{
    return (struct region_name *)(regions->base + offset);
}

static inline const char *region_step_name(const struct regions *regions,
                                           const struct region_step *step)
{
    return regions->base + step->copy_offset;
}

static inline uint32_t region_offset_of(const struct regions *regions, const void *item)
{
    return (uint32_t)((const char *)item - regions->base);
}

/* The rest is shared by the files of this folder. */

bool region_tree_open(struct regions *regions, uint32_t slot, struct thread_item *item);

/* The step from the innermost open region, made if it is new. */
struct region_step *region_tree_step(struct regions *regions, const char *text, uint32_t length);

/* Makes room for one more open region. */
bool region_stack_grow(struct regions *regions);

bool region_names_open(struct regions *regions, uint32_t slot);

/* The entry stays valid until the next call. A new name that finds no room is `dropped_name`. */
struct known_name *region_names_find(struct regions *regions, const char *text, uint32_t length);

/* A quick test by the bytes. It may miss a name that region_names_find would accept. */
bool region_step_has_name(const struct regions *regions, const struct region_step *step,
                          const char *text, uint32_t length);

#endif
