#include "unwind/unwind.h"

#include "unwind/module_table.h"
#include "unwind/walk.h"

enum { STACK_SWITCHES = 4, BATCH_LIMIT = 2048 };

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
    begin(unwinder);
    recovery_begin(unwinder, unwinder->memory.pid == 0);
    unwinder->stack_switches_left = STACK_SWITCHES;
    memory_enter_stack(&unwinder->memory, unwinder->registers.value[REGISTER_SP]);
    trail_deliver(&unwinder->trail, walk_stack(unwinder), stack);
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

void unwind_copy(struct unwinder *unwinder, const ucontext_t *context, const void *copy,
                 size_t copy_bytes, struct call_stack *stack)
{
    processor_load_context(&unwinder->registers, context);
    uint64_t sp = unwinder->registers.value[REGISTER_SP];
    unwinder->memory.copied = (struct range){sp, sp + copy_bytes};
    unwinder->memory.copy = copy;
    unwind(unwinder, stack);
    unwinder->memory.copied = (struct range){0, 0};
}

void unwinder_read_through(struct unwinder *unwinder, int tid)
{
    unwinder->memory.pid = tid;
}

bool unwinder_add_file(struct unwinder *unwinder, const struct mapped_file *file)
{
    struct address_space *space = unwinder->modules.space;
    if (!address_space_try_lock(space))
        return false;
    memory_begin(&unwinder->memory);
    bool added = module_table_add_file(space, &unwinder->memory, file);
    address_space_unlock(space);
    return added;
}

void unwind_call(struct unwinder *unwinder, const struct call_site *site, struct call_stack *stack)
{
    struct registers *registers = &unwinder->registers;
    *registers = (struct registers){.pc = processor_plain_address(site->return_address)};
    registers_set(registers, REGISTER_SP, site->sp);
    registers_set(registers, REGISTER_FP, site->frame_pointer);
    unwind(unwinder, stack);
}

bool unwind_was_contended(const struct unwinder *unwinder)
{
    return unwinder->modules.contended;
}

void unwind_innermost(struct unwinder *unwinder, const struct call_site *site,
                      struct call_stack *stack)
{
    unwind_call(unwinder, site, stack);
    trail_deliver(&unwinder->trail, false, stack);
}

uint64_t unwind_all(struct unwinder *unwinder, const ucontext_t *context,
                    const struct call_site *site, frame_receiver *receive, void *receiver_context)
{
    struct registers *registers = &unwinder->registers;
    if (context) {
        processor_load_context(registers, context);
    } else {
        *registers = (struct registers){.pc = processor_plain_address(site->return_address)};
        registers_set(registers, REGISTER_SP, site->sp);
        registers_set(registers, REGISTER_FP, site->frame_pointer);
    }
    begin(unwinder);
    unwinder->stack_switches_left = STACK_SWITCHES;
    for (int batch = 0; batch < BATCH_LIMIT; batch++) {
        recovery_begin(unwinder, false);
        bool reached_root = walk_stack(unwinder);
        receive(receiver_context, unwinder->trail.frames, unwinder->trail.depth);
        if (reached_root)
            return registers->value[REGISTER_SP];
        if (unwinder->trail.depth < TRAIL_FRAME_LIMIT)
            break;
    }
    return 0;
}

uint64_t unwind_frame_at(struct unwinder *unwinder, uint64_t pc)
{
    begin(unwinder);
    const struct rule *rule = rule_find(unwinder, pc, true);
    return rule != NULL ? rule->frame : frame_marker(MARKER_UNKNOWN_CODE);
}

bool unwind_find_step(struct unwinder *unwinder, uint64_t return_address, struct frame_step *step)
{
    begin(unwinder);
    const struct rule *rule = rule_find(unwinder, processor_plain_address(return_address), false);
    if (rule == NULL || rule->kind != RULE_SIMPLE || rule->cfa_dereferenced ||
        rule->saved_from_fp || !(rule->saved >> REGISTER_RETURN & 1) ||
        (rule->cfa_register != REGISTER_SP && rule->cfa_register != REGISTER_FP))
        return false;
    *step = (struct frame_step){
        rule->cfa_offset, (int32_t)rule_saved_offset(rule, REGISTER_RETURN),
        rule->saved >> REGISTER_FP & 1 ? (int32_t)rule_saved_offset(rule, REGISTER_FP) : 0,
        rule->cfa_register == REGISTER_FP};
    return true;
}

void unwind_take_step(const struct frame_step *step, struct call_site *site)
{
    site->sp =
        (step->from_frame_pointer ? site->frame_pointer : site->sp) + (uint64_t)step->frame_bytes;
    site->return_address =
        processor_plain_address(memory_stack_word(site->sp + (uint64_t)step->return_offset));
    if (step->frame_pointer_offset)
        site->frame_pointer = memory_stack_word(site->sp + (uint64_t)step->frame_pointer_offset);
}
