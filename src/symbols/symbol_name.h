/* From the name that the linker sees to the name that the programmer wrote. */
#ifndef HOOKLINE_SYMBOLS_SYMBOL_NAME_H
#define HOOKLINE_SYMBOLS_SYMBOL_NAME_H

#include <stdbool.h>

#include "symbols/fortran_name.h"

/* Demangled, without a version, and with clones folded into their function. The caller frees it. */
char *symbol_name_readable(const char *symbol, enum fortran_hint hint);

/* Whether a compiler has split it off the function after which it is named. */
bool symbol_name_is_piece(const char *symbol);

/* Greater for names that look more internal: 0 for malloc, more for __libc_malloc. */
unsigned symbol_name_obscurity(const char *symbol);

#endif
