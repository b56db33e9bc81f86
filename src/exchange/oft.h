/* The Open FUSION Toolkit's two printouts. */
#ifndef HOOKLINE_EXCHANGE_OFT_H
#define HOOKLINE_EXCHANGE_OFT_H

#include <stdio.h>

#include "store/image.h"
#include "views/view.h"

/* The stack of the thread that ended the process, or for STREAM_TRACEBACK asked for it. */
void oft_print_stack(FILE *out, const struct image *image, enum stream_kind kind);

/* Calls and self time, summed over threads and ranks. */
void oft_print_summary(FILE *out, const struct report *report);

#endif
