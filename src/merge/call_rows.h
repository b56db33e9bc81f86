/* A process's counted calls on their way into profile.db. */
#ifndef HOOKLINE_MERGE_CALL_ROWS_H
#define HOOKLINE_MERGE_CALL_ROWS_H

#include "merge/translation.h"
#include "store/thread_numbers.h"

void call_rows_add_arc(const struct translation *translation, const struct module_map *modules,
                       const struct call_arc_item *item);
void call_rows_add_thread(const struct translation *translation, const struct module_map *modules);

void call_rows_write(struct database *database, struct process_costs *costs,
                     const thread_numbers *threads, size_t id);

#endif
