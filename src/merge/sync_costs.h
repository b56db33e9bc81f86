/* What one thread recorded of parallel regions, barriers and locks. */
#ifndef HOOKLINE_MERGE_SYNC_COSTS_H
#define HOOKLINE_MERGE_SYNC_COSTS_H

#include "merge/handovers.h"
#include "merge/translation.h"

/* After the sightings of all threads are complete. */
void sync_costs_add(const struct translation *translation, const struct module_map *modules,
                    const handovers *handovers);

#endif
