/* Undoing what edits.h does, from its marks alone, so also in a file that no longer parses. */
#ifndef HOOKLINE_INSTRUMENT_CLEAN_H
#define HOOKLINE_INSTRUMENT_CLEAN_H

#include "instrument/source.h"

/* `drops_oft_indices` also removes the lines of the Open FUSION Toolkit's generator. */
void clean_source(const struct source *source, bool drops_oft_indices, byte_array *out);

#endif
