/* Turns one thread's page faults and counters into costs. */
#ifndef HOOKLINE_MERGE_EVENT_COSTS_H
#define HOOKLINE_MERGE_EVENT_COSTS_H

#include "merge/translation.h"

/* `sample_contexts` gives the contexts of the nodes of STREAM_SAMPLES. */
void event_costs_add(const struct translation *translation, const struct module_map *modules,
                     const uint32_t *sample_contexts);

#endif
