/* What the hooks of -finstrument-functions recorded, as costs and as counted calls. */
#ifndef HOOKLINE_MERGE_HOOKED_COSTS_H
#define HOOKLINE_MERGE_HOOKED_COSTS_H

#include "merge/translation.h"
#include "symbols/shelf.h"

/* For all threads of one image. */
void hooked_costs_add(const struct translation *threads, size_t thread_count,
                      const struct module_map *modules, struct symbol_shelf *shelf);

#endif
