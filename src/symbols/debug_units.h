/* An index of DWARF's compilation units, each made when first needed. It answers what libdw can
 * answer only by walking a unit again: which entry holds an address, and what holds an entry. */
#ifndef HOOKLINE_SYMBOLS_DEBUG_UNITS_H
#define HOOKLINE_SYMBOLS_DEBUG_UNITS_H

#include <elfutils/libdw.h>

#include "base/numbering.h"
#include "symbols/spans.h"

/* A function, an inlined call, a class, a namespace or a module. */
struct scope {
    void *entry;     /* Dwarf_Die.addr */
    uint32_t parent; /* one more than its index, or 0 at the top of the unit */
    uint16_t tag;
};

struct debug_unit {
    Dwarf_CU *cu;
    ARRAY(struct scope) scopes; /* in the order of their entries */
    span_list code;             /* values are indices of scopes */
    /* The linker moves the lines of the functions it drops to address 0, and libdw mixes them with
     * the rest. Below this address, a line may be theirs. */
    uint64_t dropped_end;
};

/* A zeroed one, with `code` set, is empty. */
struct debug_units {
    const span_list *code; /* the module's executable sections */
    struct pair_numbering numbers;
    ARRAY(struct debug_unit *) units;
    struct pair_numbering origins; /* of the functions that have code in an indexed unit */
    ARRAY(uint64_t) addresses;     /* of that code, by the origin's number */
};

const struct debug_unit *debug_units_get(struct debug_units *units, Dwarf_CU *cu);
void debug_units_free(struct debug_units *units);

/* Adds the ranges of `die` that the linker kept. Returns the start of the first, or 0. */
uint64_t debug_units_add_ranges(const struct debug_units *units, Dwarf_Die *die, span_list *spans,
                                size_t value);

/* Where an indexed unit has a copy of `origin` that is not inlined, or 0. */
uint64_t debug_units_address_of(struct debug_units *units, const Dwarf_Die *origin);

/* The scope around `die`, which is itself a scope. False at the top of a unit. */
bool debug_units_parent(struct debug_units *units, const Dwarf_Die *die, Dwarf_Die *parent);

/* These two return NULL if there is no such scope. */
const struct scope *debug_unit_innermost(const struct debug_unit *unit, uint64_t address);
const struct scope *debug_unit_outer(const struct debug_unit *unit, const struct scope *scope);
Dwarf_Die debug_unit_die(const struct debug_unit *unit, const struct scope *scope);

#endif
