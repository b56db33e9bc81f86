/* Attributes of DWARF entries, wherever among an entry's origin and declaration they are kept. */
#ifndef HOOKLINE_SYMBOLS_DEBUG_DIE_H
#define HOOKLINE_SYMBOLS_DEBUG_DIE_H

#include <elfutils/libdw.h>

enum language {
    LANGUAGE_UNKNOWN,
    LANGUAGE_CXX,
    LANGUAGE_FORTRAN,
    LANGUAGE_ASSEMBLY,
    LANGUAGE_OTHER
};

/* Follows a reference as often as it recurs. DW_AT_abstract_origin leads to the origin, the entry
 * that all copies of a function share, and DW_AT_specification from there to its declaration. */
Dwarf_Die debug_die_follow(Dwarf_Die die, unsigned reference);

/* These give NULL, 0 or LANGUAGE_UNKNOWN for what is absent. */
const char *debug_die_name(Dwarf_Die *die);
const char *debug_die_linkage_name(Dwarf_Die *die);
uint32_t debug_die_number(Dwarf_Die *die, unsigned attribute_name);
enum language debug_die_language(Dwarf_Die *die);

#endif
