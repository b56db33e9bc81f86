#include "unwind/recovery.h"

#include "unwind/unwinder.h"

enum { WORK_A_KERNEL_READ = 300, WORK_A_FRAME = 20, WORK_A_GAP = 200, SAVE_AREA_BYTES = 192 };

enum {
    OUTSIDE_WORK = 20000000, /* Fortran's frames can take many MiB */
    SAMPLE_WORK = 100000,
    LEAN_SAMPLE_WORK = 4000, /* enough to follow a hint */
    WASTE_LIMIT = 10 * SAMPLE_WORK,
    WASTE_FORGIVEN = 5000, /* with each unwinding */
};

static struct gap *top_gap(struct recovery *recovery)
{
    return &recovery->gaps[(recovery->gap_count - 1) % RECOVERY_GAPS];
}

/* A program whose stacks cannot be recovered must not pay for a full search with every sample. */
void recovery_begin(struct unwinder *unwinder, bool in_program)
{
    struct recovery *recovery = &unwinder->recovery;
    int64_t wasted = recovery->work_wasted;
    recovery->work_wasted = in_program && wasted > WASTE_FORGIVEN ? wasted - WASTE_FORGIVEN : 0;
    int64_t sample_work = wasted > WASTE_LIMIT ? LEAN_SAMPLE_WORK : SAMPLE_WORK;
    recovery->work_left = recovery->work_granted = in_program ? sample_work : OUTSIDE_WORK;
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
    struct recovery *recovery = &unwinder->recovery;
    if (!recovery_is_guessing(recovery))
        return;
    unwinder->trail.depth = recovery->certain_depth;
    recovery->work_wasted += recovery->work_granted - (int64_t)recovery_work_left(unwinder);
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

/* A stray copy of the root's return address, as a backtrace leaves, would pass any trial. */
static bool may_lead_to_root(const struct gap *gap)
{
    if (gap->lacks_table)
        return gap->stage == GAP_HINTED && gap->setup.is_record;
    return gap->stage != GAP_SCANNED;
}

bool recovery_accepts(struct unwinder *unwinder, const struct rule *rule, uint64_t callee_address)
{
    struct recovery *recovery = &unwinder->recovery;
    const struct registers *registers = &unwinder->registers;
    const struct gap *gap = top_gap(recovery);
    recovery_charge(recovery, WORK_A_FRAME);
    /* Such a signal frame is more likely a stray copy of the trampoline's address. */
    if (registers->interrupted)
        return !gap->doubted || rule->kind != RULE_NO_MODULE;
    if (rule->kind == RULE_SIGNAL)
        return true;
    bool credible = unwinder->trail.depth == gap->depth
                        ? rule->kind != RULE_ROOT || may_lead_to_root(gap)
                        : !gap->doubted || call_check_step(unwinder, registers->pc,
                                                           callee_address) >= CALL_POSSIBLE;
    return credible || (rule->kind == RULE_ROOT &&
                        processor_is_coroutine_base(&unwinder->memory, registers->pc));
}
