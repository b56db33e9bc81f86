/* Turns a tree of sampled frames into contexts, as the programmer thinks of the stacks. */
#ifndef HOOKLINE_MERGE_STACK_CONTEXTS_H
#define HOOKLINE_MERGE_STACK_CONTEXTS_H

#include "merge/translation.h"

/* The context of each node in a stream of sample nodes. The caller frees them. */
uint32_t *stack_contexts_map(const struct translation *translation, enum stream_kind kind,
                             const struct module_map *modules);

#endif
