#include "unwind/rule.h"

#include "unwind/expression.h"
#include "unwind/unwinder.h"

enum { START_CODE_BYTES = 128, COROUTINE_BASE_BYTES = 64 };

_Static_assert(sizeof(struct rule) == 64, "a rule fills one cache line");

static bool compact_cfa(struct memory *memory, const struct cfa_row *row, uint64_t pc,
                        struct rule *rule)
{
    struct simple_expression cfa = {row->cfa_register, row->cfa_offset, false};
    if (row->cfa_expression.high != 0 &&
        !expression_simplify(memory, row->cfa_expression, pc, &cfa))
        return false;
    rule->cfa_register = (uint8_t)cfa.base;
    rule->cfa_offset = (int32_t)cfa.offset;
    rule->cfa_dereferenced = cfa.dereferenced;
    return cfa.base < REGISTER_COUNT && rule->cfa_offset == (int64_t)cfa.offset;
}

static bool compact_registers(struct memory *memory, const struct cfa_row *row, struct rule *rule)
{
    unsigned count = 0;
    for (unsigned number = 0; number < REGISTER_COUNT; number++) {
        struct location location = row->registers[number];
        uint32_t bit = 1U << number;
        if (location.kind == LOCATION_UNCHANGED)
            continue;
        if (number == REGISTER_SP)
            return false;
        if (!(bit & REGISTERS_PRESERVED) && number != REGISTER_RETURN)
            continue;
        struct simple_expression place = {REGISTER_FP, location.operand, false};
        if (location.kind == LOCATION_AT_EXPRESSION &&
            expression_simplify(memory, location_expression(location), 0, &place))
            rule->saved_from_fp |= bit;
        else if (location.kind != LOCATION_AT_OFFSET)
            return false;
        int16_t word = (int16_t)(place.offset / 8);
        if (place.base != REGISTER_FP || place.dereferenced ||
            (int64_t)word * 8 != (int64_t)place.offset)
            return false;
        rule->saved |= bit;
        rule->saved_at_word[count++] = word;
    }
    return true;
}

int64_t rule_saved_offset(const struct rule *rule, unsigned number)
{
    unsigned index = 0;
    for (unsigned lower = 0; lower < number; lower++)
        index += rule->saved >> lower & 1;
    return (int64_t)rule->saved_at_word[index] * 8;
}

static enum rule_kind compact(struct unwinder *unwinder, const struct frame_entry *entry,
                              uint64_t pc, uint64_t address, struct rule *rule)
{
    struct memory *memory = &unwinder->memory;
    const struct cfa_row *row = &unwinder->machine.row;
    if (entry->code.high - entry->code.low <= COROUTINE_BASE_BYTES &&
        processor_is_coroutine_base(memory, entry->code.low))
        return RULE_ROOT;
    if (!cfa_program_run(&unwinder->machine, memory, entry, address))
        return RULE_NO_TABLE;
    if (row->registers[entry->return_column].kind == LOCATION_UNDEFINED)
        return RULE_ROOT;
    bool simple = !entry->is_signal_frame && entry->return_column == REGISTER_RETURN &&
                  compact_cfa(memory, row, pc, rule) && compact_registers(memory, row, rule);
    return simple ? RULE_SIMPLE : RULE_GENERAL;
}

/* The loader's entry point runs the constructors of libraries, and has no unwind entry. */
static bool is_loader_start(const struct unwinder *unwinder, const struct image *image,
                            uint64_t address)
{
    return image->bias == unwinder->modules.space->anchors.loader_base &&
           address - image->entry < START_CODE_BYTES;
}

/* Signal handlers and coroutines return to the first instruction of code that never called them.
 * The byte before it tells nothing, so `*address` moves onto it. */
static enum rule_kind classify(struct unwinder *unwinder, const struct module *module, uint64_t pc,
                               uint64_t *address, struct rule *rule)
{
    struct memory *memory = &unwinder->memory;
    struct frame_entry entry;
    bool has_entry = eh_frame_find(memory, &module->image, *address, &entry);
    bool may_be_planted = !has_entry || entry.is_signal_frame || entry.code.high == pc;
    if (may_be_planted && processor_is_signal_return(memory, pc)) {
        *address = pc;
        return RULE_SIGNAL;
    }
    if (may_be_planted && processor_is_coroutine_base(memory, pc)) {
        *address = pc;
        return RULE_ROOT;
    }
    if (has_entry)
        return compact(unwinder, &entry, pc, *address, rule);
    return is_loader_start(unwinder, &module->image, *address) ? RULE_ROOT : RULE_NO_TABLE;
}

/* Returns NULL, or the unwinder's `uncached` rule, which has a key if it may be kept. */
static struct rule *build(struct unwinder *unwinder, uint64_t pc, bool interrupted, uint64_t key)
{
    struct rule *rule = &unwinder->rules.uncached;
    *rule = (struct rule){.frame = frame_marker(MARKER_UNKNOWN_CODE)};
    uint64_t address = rule_address(pc, interrupted);
    const struct module *module = modules_find(&unwinder->modules, address);
    if (module == NULL) {
        /* An emulator keeps the signal trampoline in a page of its own. */
        rule->kind =
            processor_is_signal_return(&unwinder->memory, pc) ? RULE_SIGNAL : RULE_NO_MODULE;
        return unwinder->modules.contended ? NULL : rule;
    }
    uint32_t failures = unwinder->memory.failures;
    rule->kind = (uint8_t)classify(unwinder, module, pc, &address, rule);
    rule->key = unwinder->memory.failures == failures ? key : 0;
    rule->serial = module->permanent ? 0 : module->serial;
    rule->slot = module->slot;
    return modules_frame(&unwinder->modules, module, address, &rule->frame) ? rule : NULL;
}

const struct rule *rule_find(struct unwinder *unwinder, uint64_t pc, bool interrupted)
{
    /* An address too high to be code gets the key of address 0, which is never cached. */
    uint64_t key = (pc >> FRAME_ADDRESS_BITS == 0 ? pc << 2 : 0) | (interrupted ? 3 : 1);
    struct rule *set =
        unwinder->rules.sets[key * 0x9e3779b97f4a7c15ULL >> (64 - RULE_CACHE_SET_BITS)];
    for (struct rule *rule = set; rule < set + RULE_CACHE_WAYS; rule++) {
        if (rule->key != key)
            continue;
        if (rule->serial == 0 || modules_confirm(&unwinder->modules, rule->slot, rule->serial))
            return rule;
        rule->key = 0;
    }
    const struct rule *rule = build(unwinder, pc, interrupted, key);
    if (rule == NULL || rule->key == 0)
        return rule;
    /* Interrupted addresses seldom repeat, so they stay in the second way and spare the first. */
    if (!interrupted && set[0].key != 0)
        set[1] = set[0];
    set[interrupted] = *rule;
    return rule;
}
