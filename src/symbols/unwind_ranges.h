/* The extent of each function according to .eh_frame, which survives stripping. */
#ifndef HOOKLINE_SYMBOLS_UNWIND_RANGES_H
#define HOOKLINE_SYMBOLS_UNWIND_RANGES_H

#include <libelf.h>

#include "symbols/spans.h"

/* Sorted, and empty if `elf` is NULL or has no such table. A value is its entry's offset there. */
span_list unwind_ranges_read(Elf *elf);

#endif
