/* A module's code symbols: one for each address, each with the extent that it is known to have. */
#ifndef HOOKLINE_SYMBOLS_SYMBOL_TABLE_H
#define HOOKLINE_SYMBOLS_SYMBOL_TABLE_H

#include <libelf.h>
#include <stdbool.h>

#include "symbols/spans.h"

struct symbol {
    const char *name; /* as linked; it belongs to the ELF file */
    uint64_t start, bytes;
    bool local;
};

struct symbol_table {
    ARRAY(struct symbol) symbols;
    span_list spans;
    bool full; /* not only the exported symbols */
};

/* Either file may be NULL. Both must outlive the table. */
struct symbol_table symbol_table_read(Elf *binary, Elf *debug_file, const span_list *code,
                                      const span_list *unwind_ranges);
void symbol_table_free(struct symbol_table *table);

/* NULL if no symbol covers `address`. */
const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);

#endif
