#include "unwind/rule.h"

#include "format/hash.h"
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

/* The table of glibc's lazy-binding trampoline for AArch64 omits the 16 bytes that the PLT pushed,
 * and so puts the return address in the caller's frame. */
static void include_plt_push(struct rule *rule)
{
    if (PROCESSOR_CALL_PUSHES || rule->cfa_register != REGISTER_SP ||
        rule->saved != 1U << REGISTER_RETURN || rule_saved_offset(rule, REGISTER_RETURN) != 8)
        return;
    rule->cfa_offset = (int32_t)((uint32_t)rule->cfa_offset + 16);
    rule->saved_at_word[0] = -1;
}

static uint16_t saved_reach_words(const struct rule *rule)
{
    int lowest = 0;
    const int16_t *word = rule->saved_at_word;
    for (uint32_t left = rule->saved; left != 0; left &= left - 1, word++) {
        if (*word >= 0 || rule->saved_from_fp != 0)
            return 0;
        if (*word < lowest)
            lowest = *word;
    }
    return (uint16_t)-lowest;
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
    if (entry->is_signal_frame || entry->return_column != REGISTER_RETURN ||
        !compact_cfa(memory, row, pc, rule) || !compact_registers(memory, row, rule))
        return RULE_GENERAL;
    include_plt_push(rule);
    rule->reach_words = saved_reach_words(rule);
    /* The PLT's expression depends on the address. */
    if (row->cfa_expression.high == 0 || rule->cfa_dereferenced)
        unwinder->rules.built_span = unwinder->machine.code;
    return RULE_SIMPLE;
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

/* Returns NULL, or the unwinder's `built` rule, which has a key if it may be kept. */
static struct rule *build(struct unwinder *unwinder, uint64_t pc, bool interrupted, uint64_t key)
{
    struct rule *rule = &unwinder->rules.built;
    unwinder->rules.built_span = (struct range){0, 0};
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

/* Bit 0 tells a key from an empty entry. An address too high for one is never code. */
static uint64_t make_key(uint64_t pc, bool interrupted)
{
    return (pc >> FRAME_ADDRESS_BITS == 0 ? pc << 2 : 0) | (interrupted ? 3 : 1);
}

static bool is_current(struct unwinder *unwinder, const struct rule *rule)
{
    return rule->serial == 0 || modules_confirm(&unwinder->modules, rule->slot, rule->serial);
}

static const struct rule *find_in_spans(struct unwinder *unwinder, uint64_t pc)
{
    struct rule_cache *cache = &unwinder->rules;
    for (unsigned i = 0; i < RULE_SPANS; i++) {
        struct rule *rule = &cache->span_rules[i];
        if (!range_holds(cache->spans[i], pc))
            continue;
        if (is_current(unwinder, rule)) {
            rule->frame += pc - (rule->key >> 2);
            rule->key = make_key(pc, true);
            return rule;
        }
        cache->spans[i].high = 0;
    }
    return NULL;
}

static void keep_built(struct rule_cache *cache, struct rule *set, bool interrupted)
{
    if (interrupted && cache->built_span.high != 0 &&
        frame_module(cache->built.frame) < FRAME_MODULE_LIMIT) {
        unsigned oldest = cache->spans_filled++ % RULE_SPANS;
        cache->spans[oldest] = cache->built_span;
        cache->span_rules[oldest] = cache->built;
        return;
    }
    /* Interrupted addresses take only the last way, which spares the return addresses. */
    unsigned way = RULE_CACHE_WAYS - 1;
    for (; !interrupted && way > 0; way--)
        set[way] = set[way - 1];
    set[way] = cache->built;
}

const struct rule *rule_find(struct unwinder *unwinder, uint64_t pc, bool interrupted)
{
    const struct rule *found = interrupted ? find_in_spans(unwinder, pc) : NULL;
    if (found != NULL)
        return found;
    uint64_t key = make_key(pc, interrupted);
    struct rule *set = unwinder->rules.sets[hash_word(0, key) >> (64 - RULE_CACHE_SET_BITS)];
    for (struct rule *rule = set; rule < set + RULE_CACHE_WAYS; rule++) {
        if (rule->key != key)
            continue;
        if (is_current(unwinder, rule))
            return rule;
        rule->key = 0;
    }
    found = build(unwinder, pc, interrupted, key);
    if (found != NULL && found->key != 0)
        keep_built(&unwinder->rules, set, interrupted);
    return found;
}
