#include "unwind/call_check.h"

#include "format/hash.h"
#include "unwind/unwinder.h"

enum {
    STUB_HOPS = 3,
    SEARCHED_CODE_BYTES = 64 * 1024,
    ASSUMED_FUNCTION_BYTES = 2048,
    FALL_THROUGH_BYTES = 64,
    BYTES_A_WORK = 2,
    VERDICT_MASK = 3,
};

struct callee call_check_callee(struct unwinder *unwinder, uint64_t address)
{
    const struct module *module = modules_find_known(&unwinder->modules, address);
    if (module == NULL)
        return (struct callee){.address = address};
    struct frame_entry entry;
    bool has_entry = eh_frame_find(&unwinder->memory, &module->image, address, &entry);
    return (struct callee){entry.code, address, module->serial, has_entry};
}

static struct branch follow_stubs(struct unwinder *unwinder, struct branch branch)
{
    for (unsigned hop = 0; hop < STUB_HOPS; hop++) {
        if (branch.kind == BRANCH_THROUGH_SLOT) {
            uint64_t target;
            if (!memory_read_word(&unwinder->memory, branch.address, &target))
                return (struct branch){BRANCH_NONE, 0};
            branch = (struct branch){BRANCH_DIRECT, processor_plain_address(target)};
        }
        if (branch.kind != BRANCH_DIRECT ||
            modules_find_known(&unwinder->modules, branch.address) == NULL)
            return branch;
        struct branch jump = processor_stub_jump(&unwinder->memory, branch.address);
        if (jump.kind == BRANCH_NONE)
            return branch;
        branch = jump;
    }
    return (struct branch){BRANCH_COMPUTED, 0};
}

struct branch call_check_target(struct unwinder *unwinder, uint64_t return_address)
{
    const struct module *module = modules_find_known(&unwinder->modules, return_address - 1);
    struct range code = module != NULL ? module->image.code : (struct range){0, UINT64_MAX};
    struct branch call = processor_call_before(&unwinder->memory, return_address, code);
    /* Such a slot may be a variable, which has changed since. */
    if (call.kind == BRANCH_THROUGH_SLOT)
        return (struct branch){BRANCH_COMPUTED, 0};
    return follow_stubs(unwinder, call);
}

/* Returns false if there are too many functions to search. */
static bool queue_function(struct call_checks *checks, uint64_t start)
{
    for (unsigned i = 0; i < checks->function_count; i++)
        if (checks->functions[i] == start)
            return true;
    if (checks->function_count == CALL_CHECK_FUNCTIONS)
        return false;
    checks->functions[checks->function_count++] = start;
    return true;
}

/* Searches one function for jumps to the callee, and queues the other functions it jumps to. */
static enum call_verdict search_exits(struct unwinder *unwinder, struct range function,
                                      const struct callee *callee)
{
    enum call_verdict verdict = CALL_ELSEWHERE;
    for (uint64_t at = function.low;;) {
        const struct module *module = modules_find_known(&unwinder->modules, function.low);
        if (module == NULL)
            return verdict;
        struct range code = module->image.code;
        struct branch exit = processor_next_exit(&unwinder->memory, function, &at);
        if (exit.kind == BRANCH_NONE)
            return verdict;
        if (exit.kind == BRANCH_DIRECT && !range_holds(code, exit.address))
            continue;
        exit = follow_stubs(unwinder, exit);
        if (exit.kind == BRANCH_COMPUTED)
            verdict = CALL_POSSIBLE;
        if (exit.kind != BRANCH_DIRECT)
            continue;
        if (range_holds(callee->code, exit.address))
            return CALL_MATCHES;
        struct callee next = call_check_callee(unwinder, exit.address);
        if (next.has_entry && next.code.low == exit.address &&
            !queue_function(&unwinder->checks, exit.address))
            verdict = CALL_POSSIBLE;
    }
}

/* Without an unwind entry, only a function's start is known. */
static struct range assumed_extent(const struct callee *function, const struct callee *callee)
{
    struct range extent = {function->address, function->address + ASSUMED_FUNCTION_BYTES};
    if (extent.high > function->code.high)
        extent.high = function->code.high;
    if (range_holds(extent, callee->code.low))
        extent.high = callee->code.low;
    return extent;
}

static enum call_verdict search_tail_calls(struct unwinder *unwinder, uint64_t target,
                                           const struct callee *callee)
{
    /* Checked variants of assembly routines run on into the plain ones. */
    if (callee->has_entry && callee->code.low - target <= FALL_THROUGH_BYTES &&
        call_check_callee(unwinder, target).code.high == callee->code.low)
        return CALL_POSSIBLE;
    struct call_checks *checks = &unwinder->checks;
    enum call_verdict best = CALL_ELSEWHERE;
    uint64_t searched_bytes = 0;
    checks->function_count = 0;
    queue_function(checks, target);
    for (unsigned i = 0; i < checks->function_count && best != CALL_MATCHES; i++) {
        struct callee function = call_check_callee(unwinder, checks->functions[i]);
        /* A call into the middle of an entry is one to the PLT, before the loader has bound it. */
        if (function.has_entry && function.code.low != function.address)
            return CALL_POSSIBLE;
        struct range code = function.has_entry ? function.code : assumed_extent(&function, callee);
        if (code.high <= code.low || code.high - code.low > SEARCHED_CODE_BYTES - searched_bytes)
            continue;
        searched_bytes += code.high - code.low;
        recovery_charge(&unwinder->recovery, (code.high - code.low) / BYTES_A_WORK);
        enum call_verdict verdict = search_exits(unwinder, code, callee);
        if (verdict > best)
            best = verdict;
    }
    return best;
}

static enum call_verdict check_target(struct unwinder *unwinder, uint64_t target,
                                      struct callee callee)
{
    if (range_holds(callee.code, target)) {
        if (callee.has_entry || target <= callee.address)
            return CALL_MATCHES;
        callee.code.high = target; /* another function starts there */
    }
    const struct module *module = modules_find_known(&unwinder->modules, target);
    if (module == NULL)
        return CALL_POSSIBLE;

    uint64_t key = hash_word(hash_pair(module->serial, target), callee.serial);
    key = hash_word(hash_word(key, callee.code.low), callee.code.high) & ~(uint64_t)VERDICT_MASK;
    uint64_t *cached = &unwinder->checks.verdicts[key / (VERDICT_MASK + 1) % CALL_CHECK_CACHE];
    if ((*cached ^ key) > VERDICT_MASK)
        *cached = key | search_tail_calls(unwinder, target, &callee);
    return (enum call_verdict)(*cached & VERDICT_MASK);
}

enum call_verdict call_check(struct unwinder *unwinder, uint64_t return_address,
                             const struct callee *callee)
{
    struct branch call = call_check_target(unwinder, return_address);
    if (call.kind != BRANCH_DIRECT)
        return call.kind == BRANCH_NONE ? CALL_NONE : CALL_POSSIBLE;
    return check_target(unwinder, call.address, *callee);
}

enum call_verdict call_check_step(struct unwinder *unwinder, uint64_t return_address,
                                  uint64_t callee_address)
{
    struct callee callee = call_check_callee(unwinder, callee_address);
    return call_check(unwinder, return_address, &callee);
}
