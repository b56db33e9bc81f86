/* The contexts of all threads' region nodes. A worker's hang beneath the region that its starter
 * had open. */
#ifndef HOOKLINE_MERGE_REGION_CONTEXTS_H
#define HOOKLINE_MERGE_REGION_CONTEXTS_H

#include "merge/contexts.h"
#include "store/image.h"

/* By slot and node. region_contexts_free must follow. */
uint32_t **region_contexts_map(struct contexts *contexts, const struct image *image);
void region_contexts_free(uint32_t **maps, const struct image *image);

/* As if the thread were alone. The caller frees them. */
uint32_t *region_contexts_alone(struct contexts *contexts, const struct image_owner *slot);

#endif
