/* Runs an unwind entry's instructions, which say where a frame keeps its caller's registers. */
#ifndef HOOKLINE_UNWIND_CFA_PROGRAM_H
#define HOOKLINE_UNWIND_CFA_PROGRAM_H

#include "unwind/eh_frame.h"
#include "unwind/processor.h"

enum location_kind {
    LOCATION_UNCHANGED,
    LOCATION_UNDEFINED,
    LOCATION_AT_OFFSET, /* from the CFA */
    LOCATION_IS_OFFSET,
    LOCATION_IN_REGISTER,
    LOCATION_AT_EXPRESSION,
    LOCATION_IS_EXPRESSION,
};

struct location {
    uint64_t operand; /* an offset, a register or the address of an expression */
    uint32_t expression_bytes;
    enum location_kind kind;
};

/* The CFA (canonical frame address) is the caller's stack pointer before the call. */
struct cfa_row {
    struct range cfa_expression; /* if empty, the next two apply */
    uint64_t cfa_register, cfa_offset;
    struct location registers[REGISTER_COUNT];
};

enum { CFA_REMEMBERED_ROWS = 8 };

struct cfa_machine {
    struct range code; /* for which the row holds */
    struct cfa_row row, initial;
    unsigned remembered_count;
    struct cfa_row remembered[CFA_REMEMBERED_ROWS];
};

static inline struct range location_expression(struct location location)
{
    return (struct range){location.operand, location.operand + location.expression_bytes};
}

/* Leaves the row for `address` in `machine->row`. Fails on a damaged or unknown instruction. */
bool cfa_program_run(struct cfa_machine *machine, struct memory *memory,
                     const struct frame_entry *entry, uint64_t address);

#endif
