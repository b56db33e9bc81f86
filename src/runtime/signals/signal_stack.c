/* Our alternate stack is in place whenever the program has none. The program never learns of it:
 * AddressSanitizer, for one, would adopt it and unmap it. */
#include <sys/mman.h>

#include "arch/arch.h"
#include "arena/arena.h"
#include "runtime/core/export.h"
#include "runtime/signals/signals.h"

INTERPOSED(sigaltstack)

enum {
    /* The program's handlers that ask for an alternate stack run on ours, so it is generous. Only
     * the pages that are used cost memory. */
    STACK_BYTES = 256 * 1024,
    GUARD_BYTES = 64 * 1024,
    ROOM_FOR_A_SAMPLE_BYTES = 32 * 1024,
};

static _Thread_local char *own_stack;

char *signal_stack_create(void)
{
    char *memory = pages_alloc(GUARD_BYTES + STACK_BYTES);
    if (!memory)
        return NULL;
    RAW_CALL(SYS_mprotect, memory, GUARD_BYTES, PROT_NONE);
    return memory + GUARD_BYTES;
}

static stack_t current_stack(void)
{
    stack_t current = {0};
    RAW_CALL(SYS_sigaltstack, NULL, &current);
    return current;
}

static void adapt_to_program(void)
{
    stack_t current = current_stack();
    stack_t ours = {.ss_sp = own_stack, .ss_size = STACK_BYTES};
    if (current.ss_flags & SS_DISABLE)
        RAW_CALL(SYS_sigaltstack, &ours, NULL);
    else if (current.ss_size < ROOM_FOR_A_SAMPLE_BYTES)
        signals_avoid_alternate_stacks();
}

void signal_stack_install(char *stack)
{
    if (own_stack || !stack) /* a forked child keeps its parent's */
        return;
    own_stack = stack;
    adapt_to_program();
}

void signal_stack_remove(void)
{
    stack_t none = {.ss_flags = SS_DISABLE};
    if (own_stack && current_stack().ss_sp == own_stack)
        RAW_CALL(SYS_sigaltstack, &none, NULL);
    own_stack = NULL;
}

bool signal_stack_is_ours(const stack_t *stack)
{
    return own_stack && stack->ss_sp == own_stack;
}

EXPORT int sigaltstack(const stack_t *restrict stack, stack_t *restrict previous)
{
    int result = next_sigaltstack()(stack, previous);
    if (result != 0 || !own_stack)
        return result;
    if (previous && signal_stack_is_ours(previous))
        *previous = (stack_t){.ss_flags = SS_DISABLE};
    if (stack)
        adapt_to_program();
    return 0;
}
