/* Names the functions that DWARF describes. All copies of a function, inlined or not, get one name
 * and one place of definition. */
#ifndef HOOKLINE_SYMBOLS_DEBUG_FUNCTIONS_H
#define HOOKLINE_SYMBOLS_DEBUG_FUNCTIONS_H

#include "symbols/debug_units.h"
#include "symbols/source_files.h"
#include "symbols/symbol_table.h"

struct debug_function {
    const char *name; /* NULL if DWARF has none */
    const char *file;
    uint32_t line;
    bool outlined; /* an OpenMP body; the other members describe the function that holds it */
};

/* A zeroed one, with the three pointers set, is empty. */
struct debug_functions {
    struct debug_units *units;
    struct source_files *files;
    const struct symbol_table *symbols;
    struct pair_numbering origins;
    ARRAY(struct debug_function) known; /* by the origin's number */
    struct text_numbering names;
    int depth;
    bool indexed_link_time_units;
};

/* `die` is a function or an inlined call. The texts last until debug_functions_free. */
struct debug_function debug_functions_describe(struct debug_functions *functions, Dwarf_Die die);
void debug_functions_free(struct debug_functions *functions);

#endif
