/* The paths of the source files that DWARF refers to. A zeroed one is empty. */
#ifndef HOOKLINE_SYMBOLS_SOURCE_FILES_H
#define HOOKLINE_SYMBOLS_SOURCE_FILES_H

#include <elfutils/libdw.h>

#include "base/numbering.h"

struct source_files {
    struct pair_numbering seen; /* a unit and libdw's text for one of its files */
    ARRAY(char *) paths;        /* by that number */
};

/* Joins `name`, a text of libdw's, with the unit's compilation folder and normalises it. The result
 * lasts until source_files_free, and is NULL if `name` is. */
const char *source_files_path(struct source_files *files, Dwarf_Die *unit, const char *name);

/* The same for a DW_AT_decl_file or DW_AT_call_file, which may be NULL. */
const char *source_files_of_attribute(struct source_files *files, Dwarf_Attribute *attribute);

void source_files_free(struct source_files *files);

#endif
