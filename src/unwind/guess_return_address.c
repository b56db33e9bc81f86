/* The caller of code without an unwind table. */
#include "unwind/gap.h"

#include "unwind/stack_scan.h"
#include "unwind/unwinder.h"

enum { LOOKAHEAD_WORDS = 256, SAVE_AREA_WORDS = 64, RECORD_BYTES = 16 };

static uint64_t stack_pointer(const struct gap *gap)
{
    return gap->registers.value[REGISTER_SP];
}

/* Any call's target starts a function, even if the call returned long ago. So the callee starts no
 * lower, and calls to lower addresses are meant for its neighbours. */
static void narrow_by_call(struct unwinder *unwinder, struct gap *gap, uint64_t return_address)
{
    struct branch call = call_check_target(unwinder, return_address);
    if (call.kind == BRANCH_DIRECT && range_holds(gap->callee.code, call.address) &&
        call.address <= gap->callee.address)
        gap->callee.code.low = call.address;
}

static void narrow_by_slots(struct unwinder *unwinder, struct gap *gap, uint64_t low,
                            uint64_t words)
{
    struct range slots = stack_scan_slots(unwinder, low, words);
    if (slots.low < gap->calls_seen_until)
        slots.low = gap->calls_seen_until;
    for (uint64_t word; !gap->callee.has_entry && stack_scan_next(unwinder, &slots, &word);)
        narrow_by_call(unwinder, gap, word);
    gap->calls_seen_until = slots.low;
}

static bool is_in_setup_frame(const struct gap *gap)
{
    return gap->setup.end > gap->callee.code.low;
}

/* The slots to which the callee's own copy of its stack pointer points, if it has one. */
static struct range hinted_slots(struct unwinder *unwinder, struct gap *gap)
{
    const struct range none = {0, 0};
    uint64_t sp = stack_pointer(gap), copy = gap->registers.value[gap->setup.base];
    if (!is_in_setup_frame(gap) || copy < sp || copy % 8 != 0 ||
        copy - sp < gap->setup.least_bytes || copy - sp > gap->setup.most_bytes)
        return none;
    if (gap->registers.interrupted &&
        processor_is_outside_frame(&unwinder->memory, gap->registers.pc))
        return none;
    /* A frame of the very size that the setup makes is proof enough. */
    uint64_t words = gap->setup.least_bytes > 0 ? 0 : (copy - sp + RECORD_BYTES) / 8;
    narrow_by_slots(unwinder, gap, sp, words < LOOKAHEAD_WORDS ? words : LOOKAHEAD_WORDS);
    if (!is_in_setup_frame(gap))
        return none;
    return gap->setup.is_record ? stack_scan_slots(unwinder, copy + 8, 1)
                                : stack_scan_slots(unwinder, copy, SAVE_AREA_WORDS);
}

static void return_to(struct unwinder *unwinder, const struct gap *gap, uint64_t pc, uint64_t sp)
{
    struct registers *registers = &unwinder->registers;
    *registers = gap->registers;
    registers->pc = pc;
    registers->interrupted = false;
    registers->value[REGISTER_SP] = sp;
    registers->known = PROCESSOR_CALL_PUSHES ? 1U << REGISTER_SP : 0;
}

static bool try_slot(struct unwinder *unwinder, struct gap *gap, uint64_t slot, uint64_t word)
{
    uint64_t distance = gap->stage == GAP_HINTED ? 0 : slot - stack_pointer(gap);
    if (stack_scan_judge(unwinder, word, &gap->callee, distance) < CALL_POSSIBLE)
        return false;
    gap->slot = slot;
    return_to(unwinder, gap, word, slot + 8);
    return true;
}

/* This is the one guess that may lead into generated code, which a scan cannot tell from data. */
static bool try_frame_record(struct unwinder *unwinder, struct gap *gap)
{
    uint64_t slot = gap->slots.low, word, fp;
    gap->slots.low = gap->slots.high;
    if (!memory_read_word(&unwinder->memory, slot, &word) ||
        !memory_read_word(&unwinder->memory, slot - 8, &fp) ||
        !try_slot(unwinder, gap, slot, processor_plain_address(word)))
        return false;
    registers_set(&unwinder->registers, REGISTER_FP, fp);
    return true;
}

static bool try_link_register(struct unwinder *unwinder, struct gap *gap)
{
    if (!registers_know(&gap->registers, REGISTER_RETURN))
        return false;
    uint64_t link = processor_plain_address(gap->registers.value[REGISTER_RETURN]), saved;
    narrow_by_call(unwinder, gap, link);
    narrow_by_slots(unwinder, gap, stack_pointer(gap), LOOKAHEAD_WORDS);
    /* A function with a frame has saved the register, and its own calls overwrite it. */
    if (is_in_setup_frame(gap) && gap->slots.high != 0 &&
        (range_holds((struct range){gap->setup.end, gap->callee.address + 1}, link) ||
         (memory_read_word(&unwinder->memory, gap->slots.low, &saved) &&
          processor_plain_address(saved) == link)))
        return false;
    if (stack_scan_judge(unwinder, link, &gap->callee, 0) < CALL_POSSIBLE)
        return false;
    gap->slot = stack_pointer(gap);
    return_to(unwinder, gap, link, stack_pointer(gap));
    return true;
}

static bool try_hinted_slots(struct unwinder *unwinder, struct gap *gap)
{
    if (!is_in_setup_frame(gap) || gap->slots.low >= gap->slots.high)
        return false;
    if (gap->setup.is_record)
        return try_frame_record(unwinder, gap);
    for (uint64_t word; stack_scan_next(unwinder, &gap->slots, &word);)
        if (try_slot(unwinder, gap, gap->slots.low - 8, word))
            return true;
    return false;
}

bool guess_return_address(struct unwinder *unwinder, struct gap *gap)
{
    if (gap->stage == GAP_FRESH) {
        gap->stage = GAP_HINTED;
        gap->setup = frame_setups_find(unwinder, &gap->callee);
        gap->slots = hinted_slots(unwinder, gap);
        if (try_link_register(unwinder, gap))
            return true;
    }
    if (gap->stage == GAP_HINTED) {
        if (try_hinted_slots(unwinder, gap))
            return true;
        gap->stage = GAP_SCANNED;
        gap->slots = stack_scan_slots(unwinder, stack_pointer(gap), UINT64_MAX);
        modules_update(&unwinder->modules);
    }
    for (uint64_t word; stack_scan_next(unwinder, &gap->slots, &word);) {
        /* What earlier calls left behind lies mostly just under the true return address. */
        narrow_by_slots(unwinder, gap, gap->slots.low - 8, LOOKAHEAD_WORDS);
        if (try_slot(unwinder, gap, gap->slots.low - 8, word))
            return true;
    }
    return false;
}
