/* Turns link-time addresses of one executable or library into functions, files and lines. */
#ifndef HOOKLINE_SYMBOLS_SYMBOLS_H
#define HOOKLINE_SYMBOLS_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/module.h"

struct symbols;

/* What is known about a module. The values are stored in profile.db. */
enum symbols_state {
    SYMBOLS_WITH_LINES = 0,
    SYMBOLS_NAMES_ONLY = 1, /* no debug information */
    SYMBOLS_STRIPPED = 2,   /* at most the exported names */
    SYMBOLS_REBUILT = 3,    /* the file is no longer the one that ran, so it is not used */
    SYMBOLS_MISSING = 4,    /* the file is gone or unreadable */
};

struct source_frame {
    const char *function;      /* never NULL */
    const char *function_file; /* where the function is defined, or NULL */
    const char *file;          /* NULL without line information */
    uint32_t function_line;
    uint32_t line;
    bool inlined;
    bool named; /* false for a made-up name such as hpcc+0x1c1a0 */
};

/* Never fails: a module that cannot be used answers every lookup with one made-up name. One thread
 * at a time may use the result; different modules may be used in parallel. */
struct symbols *symbols_open(const char *path, const struct module_identity *identity);
void symbols_close(struct symbols *symbols);

enum symbols_state symbols_state(const struct symbols *symbols);

/* Returns the number of frames at `address`, at least one: the inlined functions, innermost first,
 * then the function that holds them. The array lasts until the next lookup, its texts until close.
 */
size_t symbols_lookup(struct symbols *symbols, uint64_t address,
                      const struct source_frame **frames);

/* Whether the code is a piece that a compiler has split off the function after which it is named.
 */
bool symbols_is_piece(const struct symbols *symbols, uint64_t address);

/* As symbols_lookup, but gives all that is inlined anywhere in the function at `address`. */
size_t symbols_inlined_in(struct symbols *symbols, uint64_t address,
                          const struct source_frame **frames);

/* Sets only `file` and `line`, if they are known. Returns the next address at which they may
 * change, or UINT64_MAX. */
uint64_t symbols_line(struct symbols *symbols, uint64_t address, struct source_frame *frame);

struct machine_code {
    uint64_t start, length;
    const void *bytes; /* they last until close */
    uint32_t machine;  /* as ELF numbers them */
};

/* All of the function at `address`, named or not. False if its bounds or bytes are not known. */
bool symbols_code(struct symbols *symbols, uint64_t address, struct machine_code *code);

#endif
