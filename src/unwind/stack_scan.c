#include "unwind/stack_scan.h"

#include "unwind/unwinder.h"

enum { WORK_A_CODE_ADDRESS = 50, HANDLER_FRAME_BYTES = 1024 };

struct range stack_scan_slots(const struct unwinder *unwinder, uint64_t low, uint64_t words)
{
    struct range stack = unwinder->memory.stack;
    uint64_t end = range_holds(stack, low) ? stack.high : UINT64_MAX;
    low &= -(uint64_t)8;
    return (struct range){low, low + 8 * (words < (end - low) / 8 ? words : (end - low) / 8)};
}

bool stack_scan_next(struct unwinder *unwinder, struct range *slots, uint64_t *word)
{
    while (slots->low < slots->high && recovery_work_left(unwinder) > 0 &&
           memory_read_word(&unwinder->memory, slots->low, word)) {
        slots->low += 8;
        recovery_charge(&unwinder->recovery, 1);
        *word = processor_plain_address(*word);
        if (!address_space_may_hold(unwinder->modules.space, *word - 1))
            continue;
        recovery_charge(&unwinder->recovery, WORK_A_CODE_ADDRESS);
        if (modules_find_known(&unwinder->modules, *word - 1) != NULL)
            return true;
    }
    return false;
}

enum call_verdict stack_scan_judge(struct unwinder *unwinder, uint64_t word,
                                   const struct callee *callee, uint64_t distance_bytes)
{
    enum call_verdict verdict = call_check(unwinder, word, callee);
    if (verdict != CALL_NONE)
        return verdict;
    /* Every sample leaves a signal frame behind, and large frames are full of them. */
    bool is_planted = processor_is_coroutine_base(&unwinder->memory, word) ||
                      (distance_bytes < HANDLER_FRAME_BYTES &&
                       processor_is_signal_return(&unwinder->memory, word));
    return is_planted ? CALL_POSSIBLE : CALL_NONE;
}
