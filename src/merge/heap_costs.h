/* One thread's heap sites, as costs. */
#ifndef HOOKLINE_MERGE_HEAP_COSTS_H
#define HOOKLINE_MERGE_HEAP_COSTS_H

#include "merge/translation.h"

/* The first thread also gets the figures of the whole process. */
void heap_costs_add(const struct translation *translation, const struct module_map *modules);

#endif
