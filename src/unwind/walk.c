#include "unwind/walk.h"

#include "unwind/step.h"

/* What is kept of a frame after the step to its caller. */
struct position {
    uint64_t pc, sp;
    bool interrupted;
};

static bool is_credible(struct unwinder *unwinder, const struct rule *rule, struct position callee)
{
    const struct registers *registers = &unwinder->registers;
    if (rule->kind == RULE_NO_MODULE && !registers->interrupted &&
        call_check_target(unwinder, registers->pc).kind == BRANCH_NONE)
        return false;
    return !recovery_is_guessing(&unwinder->recovery) ||
           recovery_accepts(unwinder, rule, rule_address(callee.pc, callee.interrupted));
}

/* Assembly may have an unwind entry that ignores its pushes, and is then treated as having none. */
static void distrust_table(struct unwinder *unwinder, struct position frame)
{
    struct registers *registers = &unwinder->registers;
    registers->pc = frame.pc;
    registers->interrupted = frame.interrupted;
    registers->known = 0;
    registers->value[REGISTER_SP] = frame.sp;
    recovery_open_gap(unwinder, NULL);
}

bool walk_stack(struct unwinder *unwinder)
{
    struct registers *registers = &unwinder->registers;
    struct trail *trail = &unwinder->trail;
    struct position last = {0};
    /* A guess that holds for thousands of frames is as good as one that reaches the root. */
    for (trail->depth = 0; trail->depth < TRAIL_FRAME_LIMIT;) {
        const struct rule *rule = rule_find(unwinder, registers->pc, registers->interrupted);
        if (rule == NULL) {
            recovery_abandon(unwinder);
            return false;
        }
        enum step_result result = STEP_FAILED;
        if (is_credible(unwinder, rule, last)) {
            trail->frames[trail->depth++] = rule->frame;
            last = (struct position){registers->pc, registers->value[REGISTER_SP],
                                     registers->interrupted};
            result = step_to_caller(unwinder, rule, registers);
        }
        if (result == STEP_DONE)
            continue;
        if (result == STEP_ROOT)
            return true;
        if (result != STEP_FAILED)
            recovery_open_gap(unwinder, result == STEP_UNKNOWN_BASE ? rule : NULL);
        else if (!recovery_is_guessing(&unwinder->recovery))
            distrust_table(unwinder, last);
        if (!recovery_next_guess(unwinder))
            return false;
    }
    return false;
}
