#include "unwind/recovery.h"

#include "unwind/unwinder.h"

enum { WORK_A_KERNEL_READ = 300, WORK_A_FRAME = 20, WORK_A_GAP = 200, SAVE_AREA_BYTES = 192 };

static struct gap *top_gap(struct recovery *recovery)
{
    return &recovery->gaps[(recovery->gap_count - 1) % RECOVERY_GAPS];
}

void recovery_begin(struct unwinder *unwinder, int64_t work)
{
    struct recovery *recovery = &unwinder->recovery;
    recovery->work_left = work;
    recovery->gap_count = recovery->gap_base = 0;
}

uint64_t recovery_work_left(const struct unwinder *unwinder)
{
    const struct recovery *recovery = &unwinder->recovery;
    uint32_t kernel_reads = unwinder->memory.kernel_reads - recovery->kernel_reads_before;
    int64_t left = recovery->work_left - (int64_t)kernel_reads * WORK_A_KERNEL_READ;
    return left > 0 ? (uint64_t)left : 0;
}

static bool can_find_base(const struct rule *rule)
{
    return rule != NULL && (rule->saved >> REGISTER_RETURN & 1) &&
           (!rule->cfa_dereferenced || rule->cfa_register == REGISTER_FP);
}

static struct range save_area(const struct gap *gap)
{
    uint64_t room = (gap->slot - gap->registers.value[REGISTER_SP]) & -(uint64_t)8;
    uint64_t bytes = room < SAVE_AREA_BYTES ? room : SAVE_AREA_BYTES;
    return (struct range){gap->slot - (gap->lacks_table ? bytes : 0), gap->slot};
}

void recovery_open_gap(struct unwinder *unwinder, const struct rule *rule)
{
    struct recovery *recovery = &unwinder->recovery;
    const struct gap *inner = recovery_is_guessing(recovery) ? top_gap(recovery) : NULL;
    if (inner == NULL) {
        recovery->certain_depth = unwinder->trail.depth;
        recovery->kernel_reads_before = unwinder->memory.kernel_reads;
    }
    if (++recovery->gap_count - recovery->gap_base > RECOVERY_GAPS)
        recovery->gap_base++;
    recovery_charge(recovery, WORK_A_GAP);

    struct gap *gap = top_gap(recovery);
    gap->registers = unwinder->registers;
    gap->lacks_table = !can_find_base(rule);
    if (!gap->lacks_table)
        gap->rule = *rule;
    gap->callee =
        call_check_callee(unwinder, rule_address(gap->registers.pc, gap->registers.interrupted));
    gap->depth = unwinder->trail.depth;
    gap->stage = GAP_FRESH;
    gap->doubted = inner != NULL && inner->doubted;
    gap->matched = false;
    gap->saved = inner != NULL ? save_area(inner) : (struct range){0, 0};
    gap->calls_seen_until = 0;
}

void recovery_abandon(struct unwinder *unwinder)
{
    if (recovery_is_guessing(&unwinder->recovery))
        unwinder->trail.depth = unwinder->recovery.certain_depth;
}

bool recovery_next_guess(struct unwinder *unwinder)
{
    struct recovery *recovery = &unwinder->recovery;
    while (recovery_is_guessing(recovery) && recovery_work_left(unwinder) > 0) {
        struct gap *gap = top_gap(recovery);
        bool guessed = gap->lacks_table ? guess_return_address(unwinder, gap)
                                        : guess_base_register(unwinder, gap);
        /* With a module missing from the table, a scan could pass over the true caller. */
        if (unwinder->modules.contended)
            break;
        if (guessed) {
            gap->doubted |= gap->stage != GAP_HINTED;
            unwinder->trail.depth = gap->depth;
            return true;
        }
        if (recovery->gap_count == recovery->gap_base + 1)
            break;
        recovery->gap_count--;
    }
    recovery_abandon(unwinder);
    return false;
}

bool recovery_accepts(struct unwinder *unwinder, const struct rule *rule, uint64_t callee_address)
{
    struct recovery *recovery = &unwinder->recovery;
    const struct registers *registers = &unwinder->registers;
    const struct gap *gap = top_gap(recovery);
    recovery_charge(recovery, WORK_A_FRAME);
    if (!gap->doubted || registers->interrupted || rule->kind == RULE_SIGNAL)
        return true;
    if (rule->kind == RULE_ROOT && processor_is_coroutine_base(&unwinder->memory, registers->pc))
        return true;
    /* A stray copy of the root's return address, as a backtrace leaves, would pass any trial. */
    if (unwinder->trail.depth == gap->depth)
        return rule->kind != RULE_ROOT || gap->stage != GAP_SCANNED;
    return call_check_step(unwinder, registers->pc, callee_address) >= CALL_POSSIBLE;
}
