#include "symbols/shelf.h"

#include <string.h>

#include "format/hash.h"

struct symbols *shelf_get(struct symbol_shelf *shelf, const char *path,
                          const struct module_identity *identity)
{
    uint32_t number = pair_number(&shelf->keys, hash_bytes(0, path, strlen(path)),
                                  hash_bytes(0, identity, sizeof *identity));
    ARRAY_EXTEND(&shelf->open, (size_t)number + 1);
    if (!shelf->open.items[number])
        shelf->open.items[number] = symbols_open(path, identity);
    return shelf->open.items[number];
}

void shelf_close(struct symbol_shelf *shelf, struct symbols *symbols)
{
    ARRAY_EACH (open, &shelf->open)
        if (*open == symbols)
            *open = NULL;
    symbols_close(symbols);
}

void shelf_free(struct symbol_shelf *shelf)
{
    ARRAY_EACH (open, &shelf->open)
        if (*open)
            symbols_close(*open);
    free(shelf->open.items);
    pair_numbering_free(&shelf->keys);
    *shelf = (struct symbol_shelf){0};
}
