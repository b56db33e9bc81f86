/* Names each location once, and writes the modules, functions, files and frames. */
#ifndef HOOKLINE_MERGE_NAMING_H
#define HOOKLINE_MERGE_NAMING_H

#include "merge/contexts.h"
#include "symbols/shelf.h"

void naming_write(const struct contexts *contexts, struct symbol_shelf *shelf,
                  struct database *database);

#endif
