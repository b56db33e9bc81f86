/* What a callgrind file settles about each function's total, even where calls go in circles. */
#ifndef HOOKLINE_IMPORT_CALLGRIND_TOTALS_H
#define HOOKLINE_IMPORT_CALLGRIND_TOTALS_H

#include "import/callgrind_part.h"

/* Sets the functions' least and most totals. Their names must still be as the file spells them. */
void callgrind_totals_bound(struct call_graph *graph, enum callgrind_creator creator);

#endif
