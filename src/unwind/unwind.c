#include "unwind/unwind.h"

#include "unwind/step.h"
#include "unwind/unwinder.h"

size_t unwinder_bytes(void)
{
    return sizeof(struct unwinder);
}

void unwinder_init(struct unwinder *unwinder, struct address_space *space)
{
    unwinder->memory.pid = space->pid;
    unwinder->modules.space = space;
    unwinder->modules.memory = &unwinder->memory;
}

void unwinder_set_stack(struct unwinder *unwinder, uint64_t low, uint64_t high)
{
    memory_promise_stack(&unwinder->memory, (struct range){low, high});
}

static void begin(struct unwinder *unwinder)
{
    memory_begin(&unwinder->memory);
    modules_begin(&unwinder->modules);
}

static void unwind(struct unwinder *unwinder, struct call_stack *stack)
{
    struct registers *registers = &unwinder->registers;
    struct trail *trail = &unwinder->trail;
    begin(unwinder);
    memory_enter_stack(&unwinder->memory, registers->value[REGISTER_SP]);
    enum step_result result = STEP_DONE;
    for (trail->depth = 0; result == STEP_DONE && trail->depth < TRAIL_FRAME_LIMIT;) {
        const struct rule *rule = rule_find(unwinder, registers->pc, registers->interrupted);
        if (rule == NULL)
            break;
        trail->frames[trail->depth++] = rule->frame;
        result = step_to_caller(unwinder, rule, registers);
    }
    trail_deliver(trail, result == STEP_ROOT, stack);
}

void unwind_context(struct unwinder *unwinder, const ucontext_t *context, struct call_stack *stack)
{
    processor_load_context(&unwinder->registers, context);
    unwind(unwinder, stack);
}

void unwind_blocked(struct unwinder *unwinder, uint64_t pc, uint64_t sp, struct call_stack *stack)
{
    unwinder->registers = (struct registers){.pc = pc, .interrupted = true};
    registers_set(&unwinder->registers, REGISTER_SP, sp);
    unwind(unwinder, stack);
}

uint64_t unwind_frame_at(struct unwinder *unwinder, uint64_t pc)
{
    begin(unwinder);
    const struct rule *rule = rule_find(unwinder, pc, true);
    return rule != NULL ? rule->frame : frame_marker(MARKER_UNKNOWN_CODE);
}
