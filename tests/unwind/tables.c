/* CFA instructions and DWARF operators that compilers seldom write, and damaged ones. */
#include <string.h>

#include "format/hash.h"
#include "harness.h"
#include "unwind/cfa_program.h"
#include "unwind/dwarf.h"
#include "unwind/expression.h"

#define BYTES(...) place((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))
#define LIT(number) (OP_LIT0 + (number))

enum { CODE_START = 0x1000 };

static struct memory memory;
static struct cfa_machine machine;
static struct registers registers;
static _Alignas(MEMORY_BLOCK_BYTES) uint8_t area[2 * MEMORY_BLOCK_BYTES];

/* Across the end of a block, where a stream has to fetch the next one. */
static struct range place(const void *bytes, size_t count)
{
    uint64_t start = (uint64_t)memcpy(area + MEMORY_BLOCK_BYTES - 2, bytes, count);
    memory_begin(&memory);
    return (struct range){start, start + count};
}

static bool gives(struct range code, int64_t expected)
{
    uint64_t result;
    return expression_evaluate(&memory, code, &registers, NULL, &result) &&
           result == (uint64_t)expected;
}

static bool is_refused(struct range code)
{
    uint64_t result;
    return !expression_evaluate(&memory, code, &registers, NULL, &result);
}

static void operators(void)
{
    static const uint64_t word = 0x1122334455667788;
    registers_set(&registers, 3, (uint64_t)&word + 8);
    CHECK(gives(BYTES(OP_BREG0 + 3, 0x78, OP_DEREF), (int64_t)word));
    CHECK(gives(BYTES(OP_BREGX, 3, 0x78, OP_DEREF_SIZE, 2), 0x7788));
    CHECK(gives(BYTES(OP_CONST1U + 3, 0xfe, 0xff, OP_ABS, OP_PLUS_UCONST, 0x80, 1), 130));
    CHECK(gives(BYTES(OP_CONSTS, 0x77, LIT(2), OP_DIV), -4));
    CHECK(gives(BYTES(OP_CONSTS, 0x70, LIT(2), OP_SHRA), -4));
    CHECK(gives(BYTES(LIT(7), LIT(4), OP_MOD, LIT(5), OP_MUL, LIT(1), OP_XOR, OP_NEG), -14));
    CHECK(gives(BYTES(LIT(1), LIT(2), LIT(8), OP_ROT, OP_MINUS, OP_SWAP, OP_DROP), -1));
    CHECK(gives(BYTES(LIT(5), LIT(6), OP_OVER, OP_PICK, 1, OP_LT), 1));
    CHECK(gives(BYTES(LIT(3), LIT(1), OP_MINUS, OP_DUP, OP_BRA, 0xfa, 0xff, OP_NOT), -1));
}

static void faulty_expressions(void)
{
    CHECK(is_refused(BYTES(OP_PLUS)));
    CHECK(is_refused(BYTES(LIT(1), LIT(0), OP_DIV)));
    CHECK(is_refused(BYTES(LIT(8), OP_DEREF)));
    CHECK(is_refused(BYTES(OP_BREG0 + 4, 0)));
    CHECK(is_refused(BYTES(OP_SKIP, 0xfd, 0xff)));
    CHECK(is_refused(BYTES(LIT(1), OP_SKIP, 0xfc, 0xff)));
    CHECK(is_refused(BYTES(OP_CONST8S, 1, 2)));
}

static bool run_program(struct range program, uint64_t offset)
{
    struct frame_entry entry = {.code = {CODE_START, CODE_START + 0x1000},
                                .program = program,
                                .code_factor = 2,
                                .data_factor = (uint64_t)-8,
                                .return_column = REGISTER_RETURN};
    return cfa_program_run(&machine, &memory, &entry, CODE_START + offset);
}

static bool is_at(unsigned number, enum location_kind kind, int64_t operand)
{
    struct location location = machine.row.registers[number];
    return location.kind == kind && location.operand == (uint64_t)operand;
}

static void rows_of_a_program(void)
{
    struct range program =
        BYTES(CFA_DEF_CFA_SF, 6, 0x7e, CFA_OFFSET | 3, 2, CFA_REMEMBER_STATE, CFA_ADVANCE_LOC | 2,
              CFA_RESTORE | 3, CFA_REGISTER, 12, 1, CFA_VAL_OFFSET_SF, 13, 0x7f,
              CFA_OFFSET_EXTENDED, 72, 1, CFA_DEF_CFA_OFFSET, 8, CFA_ADVANCE_LOC2, 0, 1,
              CFA_RESTORE_STATE, CFA_GNU_NEGATIVE_OFFSET_EXTENDED, 14, 3);
    CHECK(run_program(program, 3) && machine.row.cfa_register == 6 && machine.row.cfa_offset == 16);
    CHECK(is_at(3, LOCATION_AT_OFFSET, -16));
    CHECK(run_program(program, 4) && machine.row.cfa_offset == 8 &&
          is_at(3, LOCATION_UNCHANGED, 0));
    CHECK(is_at(12, LOCATION_IN_REGISTER, 1) && is_at(13, LOCATION_IS_OFFSET, 8));
    CHECK(machine.code.low == CODE_START + 4 && machine.code.high == CODE_START + 516);
    CHECK(run_program(program, 516) && machine.row.cfa_offset == 16);
    CHECK(is_at(3, LOCATION_AT_OFFSET, -16) && is_at(14, LOCATION_AT_OFFSET, 24));
}

static void faulty_programs(void)
{
    CHECK(!run_program(BYTES(CFA_RESTORE_STATE), 0));
    CHECK(!run_program(BYTES(CFA_DEF_CFA, 7), 0));
    CHECK(!run_program(BYTES(CFA_EXPRESSION, 3, 100, OP_NOP), 0));
    CHECK(!run_program(BYTES(0x3f, 0), 0));
}

static void random_bytes(void)
{
    unsigned refused = 0, rounds = 20000;
    for (uint64_t round = 0; round < rounds; round++) {
        uint8_t bytes[24];
        for (unsigned i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)(hash_word(hash_word(1, round), i) % (i % 3 == 0 ? 256 : 64));
        struct range code = place(bytes, 1 + round % sizeof bytes);
        if (run_program(code, 100))
            CHECK(range_holds(machine.code, CODE_START + 100));
        refused += is_refused(code);
    }
    CHECK(refused > 0 && refused < rounds);
}

int main(void)
{
    RUN(operators);
    RUN(faulty_expressions);
    RUN(rows_of_a_program);
    RUN(faulty_programs);
    RUN(random_bytes);
    return 0;
}
