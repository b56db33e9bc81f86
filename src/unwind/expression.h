/* The DWARF expressions of unwind tables. */
#ifndef HOOKLINE_UNWIND_EXPRESSION_H
#define HOOKLINE_UNWIND_EXPRESSION_H

#include "unwind/processor.h"

/* `cfa`, unless NULL, is on the stack at the start. Fails on an unknown register or operator, on
 * unreadable memory and after a fixed number of operations. */
bool expression_evaluate(struct memory *memory, struct range code,
                         const struct registers *registers, const uint64_t *cfa, uint64_t *result);

/* A register plus an offset, or the word at that address. */
struct simple_expression {
    uint64_t base, offset;
    bool dereferenced;
};

/* Recognises what compilers write for realigned frames, and linkers for the PLT entry at `pc`. */
bool expression_simplify(struct memory *memory, struct range code, uint64_t pc,
                         struct simple_expression *simple);

#endif
