/* Finds debug information that is kept apart from its module, on local disks only. Each function
 * returns a file that is proven to belong, or NULL. The caller releases it with elf_end. */
#ifndef HOOKLINE_SYMBOLS_DEBUG_FILE_H
#define HOOKLINE_SYMBOLS_DEBUG_FILE_H

#include <elfutils/libdw.h>

#include "format/module.h"

/* `binary` is the module at `path`, or NULL if that is gone or rebuilt. On success the caller frees
 * `*found_path`. */
Elf *debug_file_find(const char *path, Elf *binary, const struct module_identity *identity,
                     char **found_path);

/* The file into which dwz moved what `dwarf`, read from `path`, shares with other modules. */
Elf *debug_file_find_shared(const char *path, Dwarf *dwarf);

#endif
