/* One thread's calling-context tree of samples. It is safe in a signal handler. */
#ifndef HOOKLINE_ARENA_SAMPLE_TREE_H
#define HOOKLINE_ARENA_SAMPLE_TREE_H

#include "arena/stream.h"
#include "unwind/unwind.h"

#define SAMPLE_DEPTH_LIMIT 512

struct sample_tree {
    struct stream nodes;
    struct sample_slot *slots;
    size_t slot_count;
    struct sample_node *dropped;
};

bool sample_tree_open(struct sample_tree *tree, const struct arena *arena, enum stream_kind kind,
                      uint32_t owner);
void sample_tree_close(struct sample_tree *tree);

/* Charges `weight` to the stack beneath the given region node. Returns the leaf's index. */
uint32_t sample_tree_add(struct sample_tree *tree, uint32_t region, const struct call_stack *stack,
                         struct cpu_time weight);

/* The same for a stack that is to count for nothing. */
uint32_t sample_tree_place(struct sample_tree *tree, uint32_t region,
                           const struct call_stack *stack);

/* For a tree that serves as a table of sums instead. Without room, it gives that of the dropped. */
struct event_sum *sample_tree_sum(struct sample_tree *tree, uint32_t place, uint64_t what);

/* One step of sample_tree_add, from node 0 on, for a sample without weight. */
uint32_t sample_tree_child(struct sample_tree *tree, uint32_t parent, uint64_t frame, bool is_leaf);

#endif
