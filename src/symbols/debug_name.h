/* Spells the name of a function that DWARF describes, by the rules of its language. */
#ifndef HOOKLINE_SYMBOLS_DEBUG_NAME_H
#define HOOKLINE_SYMBOLS_DEBUG_NAME_H

#include "symbols/debug_functions.h"

/* `copy` is any entry that has this `origin`. NULL if only the symbol table can name the function.
 * The caller frees the result. */
char *debug_name_of(struct debug_functions *functions, Dwarf_Die *origin, Dwarf_Die *copy);

#endif
