/* A process's input and output on its way into profile.db. */
#ifndef HOOKLINE_MERGE_IO_ROWS_H
#define HOOKLINE_MERGE_IO_ROWS_H

#include "merge/translation.h"
#include "store/thread_numbers.h"

void io_rows_add_thread(const struct translation *translation, const struct module_map *modules);

void io_rows_write(struct database *database, struct process_costs *costs,
                   const thread_numbers *threads, size_t id);

#endif
