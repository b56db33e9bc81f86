/* Stores a run that was imported: a folder with only a profile.db. */
#ifndef HOOKLINE_IMPORT_WRITER_H
#define HOOKLINE_IMPORT_WRITER_H

#include "import/formats.h"

/* The processes must be in order of rank. The folder appears whole or not at all, and replaces
 * none that holds anything. Returns NULL, or what went wrong, which the caller frees. */
char *import_write(const struct builder *builder, const struct import_format *format,
                   const char *folder);

#endif
