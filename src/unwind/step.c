#include "unwind/step.h"

#include "unwind/expression.h"
#include "unwind/unwinder.h"

/* A caller lies below its callee only if that has moved to another stack. */
static bool allow_stack_switch(struct unwinder *unwinder, const struct rule *rule, uint64_t cfa)
{
    if (rule->cfa_register == REGISTER_SP || unwinder->stack_switches_left == 0 ||
        recovery_is_guessing(&unwinder->recovery))
        return false;
    unwinder->stack_switches_left--;
    memory_enter_stack(&unwinder->memory, cfa);
    return true;
}

static void restore_saved(struct memory *memory, const struct rule *rule, uint64_t cfa,
                          struct registers *registers)
{
    uint64_t fp = registers->value[REGISTER_FP];
    uint32_t lost = registers_know(registers, REGISTER_FP) ? 0 : rule->saved_from_fp;
    /* GCC's tables for a realigned frame overlook that its epilogue restores the frame pointer. */
    bool fp_is_own = fp >= registers->value[REGISTER_SP] && fp < cfa;
    uint32_t wanted = fp_is_own ? rule->saved : rule->saved & ~rule->saved_from_fp;
    const int16_t *word = rule->saved_at_word;
    for (uint32_t left = rule->saved; left != 0; left &= left - 1, word++) {
        unsigned number = (unsigned)__builtin_ctz(left);
        uint64_t base = rule->saved_from_fp >> number & 1 ? fp : cfa;
        if ((wanted >> number & 1) &&
            !memory_read_word(memory, base + (uint64_t)*word * 8, &registers->value[number]))
            lost |= 1U << number;
    }
    registers->known = (registers->known | wanted) & ~lost;
}

/* Nearly every frame: all is placed from the CFA, and nothing can lie outside the direct stack. */
static bool restore_saved_directly(const struct memory *memory, const struct rule *rule,
                                   uint64_t cfa, struct registers *registers)
{
    if (rule->reach_words == 0 ||
        !range_covers(memory->stack, cfa - rule->reach_words * 8ULL, rule->reach_words * 8ULL))
        return false;
    const int16_t *word = rule->saved_at_word;
    for (uint32_t left = rule->saved; left != 0; left &= left - 1, word++)
        registers->value[__builtin_ctz(left)] = memory_stack_word(cfa + (uint64_t)*word * 8);
    registers->known |= rule->saved;
    return true;
}

static enum step_result step_simple(struct unwinder *unwinder, const struct rule *rule,
                                    struct registers *registers)
{
    if (!registers_know(registers, rule->cfa_register))
        return STEP_UNKNOWN_BASE;
    uint64_t cfa = registers->value[rule->cfa_register] + (uint64_t)(int64_t)rule->cfa_offset;
    if (rule->cfa_dereferenced && !memory_read_word(&unwinder->memory, cfa, &cfa))
        return STEP_FAILED;
    /* Only a function that has called nothing can be without a frame. */
    if (cfa < registers->value[REGISTER_SP] + !registers->interrupted &&
        !allow_stack_switch(unwinder, rule, cfa))
        return STEP_FAILED;
    if (!restore_saved_directly(&unwinder->memory, rule, cfa, registers))
        restore_saved(&unwinder->memory, rule, cfa, registers);
    if (!registers_know(registers, REGISTER_RETURN))
        return STEP_FAILED;
    registers->pc = processor_plain_address(registers->value[REGISTER_RETURN]);
    registers->interrupted = false;
    registers->known &= REGISTERS_PRESERVED;
    registers_set(registers, REGISTER_SP, cfa);
    return STEP_DONE;
}

static bool locate(struct memory *memory, const struct registers *callee, uint64_t cfa,
                   struct location location, uint64_t *value)
{
    switch (location.kind) {
    case LOCATION_AT_OFFSET:
        return memory_read_word(memory, cfa + location.operand, value);
    case LOCATION_IS_OFFSET:
        *value = cfa + location.operand;
        return true;
    case LOCATION_IN_REGISTER:
        if (!registers_know(callee, location.operand))
            return false;
        *value = callee->value[location.operand];
        return true;
    case LOCATION_AT_EXPRESSION:
    case LOCATION_IS_EXPRESSION:
        return expression_evaluate(memory, location_expression(location), callee, &cfa, value) &&
               (location.kind == LOCATION_IS_EXPRESSION || memory_read_word(memory, *value, value));
    default:
        return false;
    }
}

static bool find_cfa(struct memory *memory, const struct cfa_row *row,
                     const struct registers *registers, uint64_t *cfa)
{
    if (row->cfa_expression.high != 0)
        return expression_evaluate(memory, row->cfa_expression, registers, NULL, cfa);
    if (!registers_know(registers, row->cfa_register))
        return false;
    *cfa = registers->value[row->cfa_register] + row->cfa_offset;
    return true;
}

/* Such rules may switch stacks, as longjmp's do, so only the frame limit ends a loop of them. */
static enum step_result step_general(struct unwinder *unwinder, struct registers *registers)
{
    struct memory *memory = &unwinder->memory;
    const struct cfa_row *row = &unwinder->machine.row;
    uint64_t address = rule_address(registers->pc, registers->interrupted), cfa;
    const struct module *module = modules_find(&unwinder->modules, address);
    struct frame_entry entry;
    if (module == NULL || !eh_frame_find(memory, &module->image, address, &entry) ||
        !cfa_program_run(&unwinder->machine, memory, &entry, address) ||
        !find_cfa(memory, row, registers, &cfa))
        return STEP_NO_TABLE;

    struct registers *callee = &unwinder->callee;
    *callee = *registers;
    registers_set(registers, REGISTER_SP, cfa);
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        uint64_t value;
        if (locate(memory, callee, cfa, row->registers[number], &value))
            registers_set(registers, number, value);
        else if (row->registers[number].kind != LOCATION_UNCHANGED)
            registers->known &= ~(1U << number);
    }
    if (!registers_know(registers, entry.return_column))
        return STEP_FAILED;
    registers->pc = processor_plain_address(registers->value[entry.return_column]);
    registers->interrupted = entry.is_signal_frame;
    if (!entry.is_signal_frame)
        registers->known &= REGISTERS_PRESERVED | 1U << REGISTER_SP;
    bool moved =
        registers->pc != callee->pc || registers->value[REGISTER_SP] != callee->value[REGISTER_SP];
    return moved ? STEP_DONE : STEP_FAILED;
}

static enum step_result step_out_of_signal(struct memory *memory, struct registers *registers)
{
    uint64_t sp = registers->value[REGISTER_SP];
    if (!registers_know(registers, REGISTER_SP) || !processor_leave_signal(memory, registers) ||
        registers->value[REGISTER_SP] == sp)
        return STEP_FAILED;
    memory_enter_stack(memory, registers->value[REGISTER_SP]);
    return STEP_DONE;
}

enum step_result step_to_caller(struct unwinder *unwinder, const struct rule *rule,
                                struct registers *registers)
{
    if (rule->kind == RULE_SIMPLE)
        return step_simple(unwinder, rule, registers);
    if (rule->kind == RULE_GENERAL)
        return step_general(unwinder, registers);
    if (rule->kind == RULE_SIGNAL)
        return step_out_of_signal(&unwinder->memory, registers);
    if (rule->kind == RULE_ROOT || processor_is_new_thread(&unwinder->memory, registers))
        return STEP_ROOT;
    return STEP_NO_TABLE;
}
