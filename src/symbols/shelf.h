/* Keeps modules open between lookups. A zeroed shelf is empty. */
#ifndef HOOKLINE_SYMBOLS_SHELF_H
#define HOOKLINE_SYMBOLS_SHELF_H

#include "base/numbering.h"
#include "symbols/symbols.h"

struct symbol_shelf {
    struct pair_numbering keys;
    ARRAY(struct symbols *) open;
};

struct symbols *shelf_get(struct symbol_shelf *shelf, const char *path,
                          const struct module_identity *identity);

/* Closes one module that shelf_get gave, or all of them. */
void shelf_close(struct symbol_shelf *shelf, struct symbols *symbols);
void shelf_free(struct symbol_shelf *shelf);

#endif
