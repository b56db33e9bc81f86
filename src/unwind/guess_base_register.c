/* The caller of a frame whose rule starts from a register that is no longer known. Finding the slot
 * of its return address gives that register back, and with it all that the frame has saved. */
#include "unwind/gap.h"

#include "unwind/stack_scan.h"
#include "unwind/step.h"
#include "unwind/unwinder.h"

/* A realigned frame keeps a copy of its return address just above its frame pointer. */
static uint64_t base_for_slot(const struct rule *rule, uint64_t slot)
{
    if (rule->cfa_dereferenced)
        return slot - 8;
    return slot - (uint64_t)(rule_saved_offset(rule, REGISTER_RETURN) + rule->cfa_offset);
}

static bool has_frame_record(const struct rule *rule)
{
    return rule->cfa_dereferenced ||
           ((rule->saved >> REGISTER_FP & 1) &&
            rule_saved_offset(rule, REGISTER_FP) + 8 == rule_saved_offset(rule, REGISTER_RETURN));
}

static bool try_slot(struct unwinder *unwinder, struct gap *gap, uint64_t slot, uint64_t word)
{
    uint64_t sp = gap->registers.value[REGISTER_SP], base = base_for_slot(&gap->rule, slot);
    if (slot < sp || base < sp)
        return false;
    uint64_t distance = gap->stage == GAP_HINTED ? 0 : slot - sp;
    enum call_verdict verdict = stack_scan_judge(unwinder, word, &gap->callee, distance);
    if (verdict < (gap->stage == GAP_MATCHED ? CALL_MATCHES : CALL_POSSIBLE))
        return false;
    struct registers *registers = &unwinder->registers;
    *registers = gap->registers;
    registers_set(registers, gap->rule.cfa_register, base);
    gap->slot = slot;
    return step_to_caller(unwinder, &gap->rule, registers) == STEP_DONE && registers->pc == word;
}

static bool try_frame_pointer(struct unwinder *unwinder, struct gap *gap, uint64_t fp)
{
    const uint64_t frame_limit_bytes = 1ULL << 32;
    uint64_t word;
    return has_frame_record(&gap->rule) && fp % 8 == 0 &&
           fp - gap->registers.value[REGISTER_SP] < frame_limit_bytes &&
           memory_read_word(&unwinder->memory, fp + 8, &word) &&
           try_slot(unwinder, gap, fp + 8, processor_plain_address(word));
}

/* The code that lost the frame pointer either left it alone or saved it near its return address. */
static bool try_hints(struct unwinder *unwinder, struct gap *gap)
{
    if (gap->stage == GAP_FRESH) {
        gap->stage = GAP_HINTED;
        if (try_frame_pointer(unwinder, gap, gap->registers.value[REGISTER_FP]))
            return true;
    }
    while (gap->saved.high > gap->saved.low) {
        uint64_t fp;
        gap->saved.high -= 8;
        if (memory_read_word(&unwinder->memory, gap->saved.high, &fp) &&
            try_frame_pointer(unwinder, gap, fp))
            return true;
    }
    return false;
}

static bool try_scanned_slots(struct unwinder *unwinder, struct gap *gap)
{
    for (uint64_t word; stack_scan_next(unwinder, &gap->slots, &word);)
        if (try_slot(unwinder, gap, gap->slots.low - 8, word))
            return true;
    return false;
}

bool guess_base_register(struct unwinder *unwinder, struct gap *gap)
{
    uint64_t sp = gap->registers.value[REGISTER_SP];
    if (gap->stage <= GAP_HINTED) {
        if (try_hints(unwinder, gap))
            return true;
        gap->stage = GAP_MATCHED;
        gap->slots = stack_scan_slots(unwinder, sp, recovery_work_left(unwinder) / 4);
        modules_update(&unwinder->modules);
    }
    if (gap->stage == GAP_MATCHED) {
        if (try_scanned_slots(unwinder, gap)) {
            gap->matched = true;
            return true;
        }
        /* The true caller was probably found, and a weaker guess would only skip it. */
        if (gap->matched)
            return false;
        gap->stage = GAP_SCANNED;
        gap->slots = stack_scan_slots(unwinder, sp, UINT64_MAX);
    }
    return try_scanned_slots(unwinder, gap);
}
