/* From Valgrind's names to those that a recorded run has. */
#ifndef HOOKLINE_IMPORT_CALLGRIND_NAMES_H
#define HOOKLINE_IMPORT_CALLGRIND_NAMES_H

#include "import/callgrind_part.h"

void callgrind_names_respell(struct call_graph *graph, enum callgrind_creator creator);

#endif
