/* The nodes that the launcher listed, and from which there is no record. */
#ifndef HOOKLINE_MERGE_ABSENT_NODES_H
#define HOOKLINE_MERGE_ABSENT_NODES_H

#include "merge/database.h"
#include "store/record_reader.h"

void absent_nodes_write(struct database *database, const char *folder, const record_files *files);

#endif
