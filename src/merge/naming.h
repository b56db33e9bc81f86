/* Names each location once, and writes the modules, functions, files and frames. */
#ifndef HOOKLINE_MERGE_NAMING_H
#define HOOKLINE_MERGE_NAMING_H

#include "merge/contexts.h"

void naming_write(const struct contexts *contexts, struct database *database);

#endif
