#include "unwind/expression.h"

#include "unwind/dwarf.h"
#include "unwind/stream.h"

enum { STACK_WORDS = 16, OPERATION_LIMIT = 256 };

struct evaluation {
    struct stream code; /* its `failed` stands for every kind of failure */
    uint64_t start;
    const struct registers *registers;
    unsigned depth;
    uint64_t stack[STACK_WORDS];
};

static uint64_t fail(struct evaluation *state)
{
    state->code.failed = true;
    return 0;
}

static void push(struct evaluation *state, uint64_t value)
{
    if (state->depth == STACK_WORDS)
        fail(state);
    else
        state->stack[state->depth++] = value;
}

static uint64_t peek(struct evaluation *state, unsigned below_top)
{
    return below_top < state->depth ? state->stack[state->depth - 1 - below_top] : fail(state);
}

static uint64_t pop(struct evaluation *state)
{
    return state->depth > 0 ? state->stack[--state->depth] : fail(state);
}

static uint64_t register_plus_offset(struct evaluation *state, uint64_t number)
{
    uint64_t value;
    if (number == REGISTER_PC)
        value = state->registers->pc;
    else if (registers_know(state->registers, number))
        value = state->registers->value[number];
    else if (!processor_constant_register(number, &value))
        return fail(state);
    return value + (uint64_t)stream_sleb(&state->code);
}

static uint64_t dereference(struct evaluation *state, unsigned bytes)
{
    uint64_t value = 0;
    if (bytes > sizeof value || !memory_read(state->code.memory, pop(state), &value, bytes))
        return fail(state);
    stream_seek(&state->code, state->code.at);
    return value;
}

static uint64_t combine(struct evaluation *state, uint8_t operation)
{
    uint64_t right = pop(state), left = pop(state);
    switch (operation) {
    case OP_AND:
        return left & right;
    case OP_OR:
        return left | right;
    case OP_XOR:
        return left ^ right;
    case OP_PLUS:
        return left + right;
    case OP_MINUS:
        return left - right;
    case OP_MUL:
        return left * right;
    case OP_DIV:
        if (right == UINT64_MAX) /* the lowest number divided by -1 would trap */
            return -left;
        return right != 0 ? (uint64_t)((int64_t)left / (int64_t)right) : fail(state);
    case OP_MOD:
        return right != 0 ? left % right : fail(state);
    case OP_SHL:
        return right < 64 ? left << right : 0;
    case OP_SHR:
        return right < 64 ? left >> right : 0;
    case OP_SHRA:
        return (uint64_t)((int64_t)left >> (right < 64 ? right : 63));
    case OP_EQ:
        return left == right;
    case OP_NE:
        return left != right;
    case OP_GE:
        return (int64_t)left >= (int64_t)right;
    case OP_GT:
        return (int64_t)left > (int64_t)right;
    case OP_LE:
        return (int64_t)left <= (int64_t)right;
    case OP_LT:
        return (int64_t)left < (int64_t)right;
    default:
        return fail(state);
    }
}

/* The result of an operation that pushes one value. */
static uint64_t compute(struct evaluation *state, uint8_t operation)
{
    struct stream *code = &state->code;
    if (operation >= OP_LIT0 && operation <= OP_LIT31)
        return operation - OP_LIT0;
    if (operation >= OP_BREG0 && operation <= OP_BREG31)
        return register_plus_offset(state, operation - OP_BREG0);
    if (operation >= OP_CONST1U && operation <= OP_CONST8S) {
        unsigned bytes = 1U << (operation - OP_CONST1U) / 2;
        return operation & 1 ? (uint64_t)stream_signed(code, bytes) : stream_unsigned(code, bytes);
    }
    switch (operation) {
    case OP_ADDR:
        return stream_unsigned(code, 8);
    case OP_CONSTU:
        return stream_uleb(code);
    case OP_CONSTS:
        return (uint64_t)stream_sleb(code);
    case OP_BREGX:
        return register_plus_offset(state, stream_uleb(code));
    case OP_DEREF:
        return dereference(state, 8);
    case OP_DEREF_SIZE:
        return dereference(state, stream_byte(code));
    case OP_DUP:
        return peek(state, 0);
    case OP_OVER:
        return peek(state, 1);
    case OP_PICK:
        return peek(state, stream_byte(code));
    case OP_ABS:
        return (int64_t)peek(state, 0) < 0 ? -pop(state) : pop(state);
    case OP_NEG:
        return -pop(state);
    case OP_NOT:
        return ~pop(state);
    case OP_PLUS_UCONST:
        return pop(state) + stream_uleb(code);
    default:
        return combine(state, operation);
    }
}

/* Moves the top value under the next `places`. */
static void sink(struct evaluation *state, unsigned places)
{
    if (places >= state->depth) {
        fail(state);
        return;
    }
    for (uint64_t *at = &state->stack[state->depth - 1]; places > 0; places--, at--) {
        uint64_t upper = at[0];
        at[0] = at[-1];
        at[-1] = upper;
    }
}

static void branch(struct evaluation *state, bool taken)
{
    uint64_t distance = (uint64_t)stream_signed(&state->code, 2);
    uint64_t target = state->code.at + (taken ? distance : 0);
    if (target < state->start || target > state->code.end)
        fail(state);
    stream_seek(&state->code, target);
}

bool expression_evaluate(struct memory *memory, struct range code,
                         const struct registers *registers, const uint64_t *cfa, uint64_t *result)
{
    struct evaluation state = {stream_open(memory, code), code.low, registers, 0, {0}};
    if (cfa != NULL)
        push(&state, *cfa);
    for (unsigned done = 0; stream_has_more(&state.code); done++) {
        uint8_t operation = stream_byte(&state.code);
        if (done == OPERATION_LIMIT)
            return false;
        if (operation == OP_DROP)
            pop(&state);
        else if (operation == OP_SWAP || operation == OP_ROT)
            sink(&state, operation == OP_SWAP ? 1 : 2);
        else if (operation == OP_SKIP || operation == OP_BRA)
            branch(&state, operation == OP_SKIP || pop(&state) != 0);
        else if (operation != OP_NOP)
            push(&state, compute(&state, operation));
    }
    *result = pop(&state);
    return !state.code.failed;
}

/* What remains of "sp + offset + ((pc & 15) >= pushed_from) * 8" after its first term. */
static bool fold_plt_entry(struct stream *code, uint64_t pc, uint64_t *offset)
{
    static const uint8_t before[] = {0, OP_LIT0 + 15, OP_AND};
    static const uint8_t after[] = {OP_GE, OP_LIT0 + 3, OP_SHL, OP_PLUS};
    bool same = true;
    for (unsigned i = 0; i < sizeof before; i++)
        same &= stream_byte(code) == before[i];
    uint8_t literal = stream_byte(code);
    for (unsigned i = 0; i < sizeof after; i++)
        same &= stream_byte(code) == after[i];
    if (OP_LIT0 + pc % 16 >= literal)
        *offset += 8;
    return same && literal >= OP_LIT0 && literal <= OP_LIT31;
}

bool expression_simplify(struct memory *memory, struct range code, uint64_t pc,
                         struct simple_expression *simple)
{
    struct stream stream = stream_open(memory, code);
    uint8_t first = stream_byte(&stream);
    if (first < OP_BREG0 || first > OP_BREG31 || first - OP_BREG0 == REGISTER_PC)
        return false;
    *simple = (struct simple_expression){first - OP_BREG0, (uint64_t)stream_sleb(&stream), false};
    if (stream_has_more(&stream)) {
        uint8_t second = stream_byte(&stream);
        simple->dereferenced = second == OP_DEREF;
        if (!simple->dereferenced &&
            !(second == OP_BREG0 + REGISTER_PC && fold_plt_entry(&stream, pc, &simple->offset)))
            return false;
    }
    return !stream.failed && stream.at == stream.end;
}
