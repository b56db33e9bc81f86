/* For libFuzzer: the input is an .eh_frame_hdr with its .eh_frame behind it. Whatever they hold, a
 * row is either refused or covers the address that was asked for. docs/formats.md has the command.
 */
#include <assert.h>
#include <string.h>

#include "unwind/cfa_program.h"
#include "unwind/expression.h"

enum { HEADER_BYTES = 12, ROW_BYTES = 8, MOST_ROWS = 64 };

static struct memory memory;

static void evaluate(struct range code, uint64_t address)
{
    struct registers registers = {.pc = address, .known = UINT32_MAX};
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        registers.value[i] = memory.segments[0].low + i;
    uint64_t result;
    struct simple_expression simple;
    expression_evaluate(&memory, code, &registers, &registers.value[0], &result);
    expression_simplify(&memory, code, address, &simple);
}

/* Returns the last address of the entry, or 0 without one. */
static uint64_t look_up(const struct image *image, uint64_t address)
{
    static struct cfa_machine machine;
    struct frame_entry entry;
    if (!eh_frame_find(&memory, image, address, &entry))
        return 0;
    assert(range_holds(entry.code, address));
    if (cfa_program_run(&machine, &memory, &entry, address)) {
        assert(range_holds(machine.code, address));
        evaluate(machine.row.cfa_expression, address);
        for (unsigned i = 0; i < REGISTER_COUNT; i++)
            if (machine.row.registers[i].kind >= LOCATION_AT_EXPRESSION)
                evaluate(location_expression(machine.row.registers[i]), address);
    }
    return entry.code.high - 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct range tables = {(uint64_t)data, (uint64_t)data + size};
    struct image image = {.code = {0, UINT64_MAX}, .search_table = tables, .segments = {tables}};
    memory_begin(&memory);
    memory_trust(&memory, image.segments);
    for (size_t row = 0; row < MOST_ROWS && HEADER_BYTES + (row + 1) * ROW_BYTES <= size; row++) {
        int32_t code;
        memcpy(&code, data + HEADER_BYTES + row * ROW_BYTES, sizeof code);
        uint64_t last = look_up(&image, tables.low + (uint64_t)(int64_t)code);
        if (last)
            look_up(&image, last);
    }
    return 0;
}
