#include "unwind/cfa_program.h"

#include <string.h>

#include "unwind/dwarf.h"
#include "unwind/stream.h"

struct run {
    struct cfa_machine *machine;
    const struct frame_entry *entry;
    struct stream program;
    uint64_t address; /* of the code that the row describes so far */
};

/* Vector and status registers play no part in finding a caller. */
static void place(struct run *run, uint64_t number, enum location_kind kind, uint64_t operand)
{
    if (number < REGISTER_COUNT)
        run->machine->row.registers[number] = (struct location){operand, 0, kind};
}

static void place_expression(struct run *run, uint64_t number, enum location_kind kind)
{
    struct range code = stream_block(&run->program);
    if (number < REGISTER_COUNT)
        run->machine->row.registers[number] =
            (struct location){code.low, (uint32_t)(code.high - code.low), kind};
}

static void restore(struct run *run, uint64_t number)
{
    if (number < REGISTER_COUNT)
        run->machine->row.registers[number] = run->machine->initial.registers[number];
}

static uint64_t unsigned_offset(struct run *run)
{
    return stream_uleb(&run->program) * run->entry->data_factor;
}

static uint64_t signed_offset(struct run *run)
{
    return (uint64_t)stream_sleb(&run->program) * run->entry->data_factor;
}

static bool run_register_instruction(struct run *run, uint8_t instruction)
{
    uint64_t number = stream_uleb(&run->program);
    switch (instruction) {
    case CFA_OFFSET_EXTENDED:
        place(run, number, LOCATION_AT_OFFSET, unsigned_offset(run));
        return true;
    case CFA_OFFSET_EXTENDED_SF:
        place(run, number, LOCATION_AT_OFFSET, signed_offset(run));
        return true;
    case CFA_GNU_NEGATIVE_OFFSET_EXTENDED:
        place(run, number, LOCATION_AT_OFFSET, -unsigned_offset(run));
        return true;
    case CFA_VAL_OFFSET:
        place(run, number, LOCATION_IS_OFFSET, unsigned_offset(run));
        return true;
    case CFA_VAL_OFFSET_SF:
        place(run, number, LOCATION_IS_OFFSET, signed_offset(run));
        return true;
    case CFA_RESTORE_EXTENDED:
        restore(run, number);
        return true;
    case CFA_UNDEFINED:
        place(run, number, LOCATION_UNDEFINED, 0);
        return true;
    case CFA_SAME_VALUE:
        place(run, number, LOCATION_UNCHANGED, 0);
        return true;
    case CFA_REGISTER:
        place(run, number, LOCATION_IN_REGISTER, stream_uleb(&run->program));
        return true;
    case CFA_EXPRESSION:
        place_expression(run, number, LOCATION_AT_EXPRESSION);
        return true;
    case CFA_VAL_EXPRESSION:
        place_expression(run, number, LOCATION_IS_EXPRESSION);
        return true;
    default:
        return false;
    }
}

static bool run_row_instruction(struct run *run, uint8_t instruction)
{
    struct cfa_machine *machine = run->machine;
    struct cfa_row *row = &machine->row;
    switch (instruction) {
    case CFA_DEF_CFA:
    case CFA_DEF_CFA_SF:
    case CFA_DEF_CFA_REGISTER:
        row->cfa_expression = (struct range){0, 0};
        row->cfa_register = stream_uleb(&run->program);
        if (instruction == CFA_DEF_CFA)
            row->cfa_offset = stream_uleb(&run->program);
        if (instruction == CFA_DEF_CFA_SF)
            row->cfa_offset = signed_offset(run);
        return true;
    case CFA_DEF_CFA_OFFSET:
        row->cfa_offset = stream_uleb(&run->program);
        return true;
    case CFA_DEF_CFA_OFFSET_SF:
        row->cfa_offset = signed_offset(run);
        return true;
    case CFA_DEF_CFA_EXPRESSION:
        row->cfa_expression = stream_block(&run->program);
        return true;
    case CFA_REMEMBER_STATE:
        if (machine->remembered_count == CFA_REMEMBERED_ROWS)
            return false;
        machine->remembered[machine->remembered_count++] = *row;
        return true;
    case CFA_RESTORE_STATE:
        if (machine->remembered_count == 0)
            return false;
        *row = machine->remembered[--machine->remembered_count];
        return true;
    default:
        return run_register_instruction(run, instruction);
    }
}

static bool run_instruction(struct run *run)
{
    uint8_t instruction = stream_byte(&run->program);
    uint8_t operand = instruction & CFA_OPERAND_MASK;
    switch (instruction > CFA_OPERAND_MASK ? instruction - operand : instruction) {
    case CFA_ADVANCE_LOC:
        run->address += operand * run->entry->code_factor;
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        run->address += stream_unsigned(&run->program, 1U << (instruction - CFA_ADVANCE_LOC1)) *
                        run->entry->code_factor;
        return true;
    case CFA_SET_LOC:
        run->address = stream_pointer(&run->program, run->entry->pointer_encoding);
        return true;
    case CFA_OFFSET:
        place(run, operand, LOCATION_AT_OFFSET, unsigned_offset(run));
        return true;
    case CFA_RESTORE:
        restore(run, operand);
        return true;
    case CFA_GNU_ARGS_SIZE:
        stream_uleb(&run->program);
        return true;
    case CFA_NOP:
    case CFA_NEGATE_RA_STATE: /* return addresses are stripped whether signed or not */
    case CFA_NEGATE_RA_STATE_WITH_PC:
        return true;
    default:
        return run_row_instruction(run, instruction);
    }
}

static bool run_until(struct run *run, uint64_t address)
{
    while (stream_has_more(&run->program) && run->address <= address) {
        run->machine->code.low = run->address;
        if (!run_instruction(run))
            return false;
    }
    if (run->address > address && run->address < run->machine->code.high)
        run->machine->code.high = run->address;
    return !run->program.failed;
}

bool cfa_program_run(struct cfa_machine *machine, struct memory *memory,
                     const struct frame_entry *entry, uint64_t address)
{
    memset(&machine->row, 0, sizeof machine->row);
    machine->row.cfa_register = REGISTER_SP;
    machine->remembered_count = 0;
    machine->code = entry->code;
    struct run run = {machine, entry, stream_open(memory, entry->common_program), entry->code.low};
    if (entry->return_column >= REGISTER_COUNT || !run_until(&run, address))
        return false;
    machine->initial = machine->row;
    run.program = stream_open(memory, entry->program);
    return run_until(&run, address);
}
