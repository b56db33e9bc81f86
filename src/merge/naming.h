/* Names each location once, and writes the modules, functions, files and frames. */
#ifndef HOOKLINE_MERGE_NAMING_H
#define HOOKLINE_MERGE_NAMING_H

#include "merge/listing_rows.h"
#include "symbols/shelf.h"

/* `listing` may be NULL. */
void naming_write(const struct contexts *contexts, struct symbol_shelf *shelf,
                  struct database *database, struct listing_writer *listing);

#endif
