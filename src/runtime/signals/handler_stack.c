/* Our handler of faults runs on an alternate stack. The program's must run where it would have
 * without us: it may need more room than that stack has, or switch away and come back later. */
#include <errno.h>
#include <string.h>

#include "arch/arch.h"
#include "runtime/core/process.h"
#include "runtime/signals/signals.h"

enum { RED_ZONE_BYTES = 128, FRAME_ALIGNMENT = 64 };

static bool holds(const stack_t *stack, uint64_t address)
{
    return address - (uintptr_t)stack->ss_sp < stack->ss_size;
}

/* The kernel tries, so that nothing faults. It reads a mask before it looks at what to do with it.
 */
static bool is_writable(uint64_t address)
{
    volatile uint64_t *word = (uint64_t *)(address & -(uint64_t)8);
    if (RAW_CALL(SYS_rt_sigprocmask, -1, word, NULL, sizeof *word) != -EINVAL || !word)
        return false;
    uint64_t saved = *word;
    if (RAW_CALL(SYS_rt_sigprocmask, SIG_BLOCK, NULL, word, sizeof *word) != 0)
        return false;
    *word = saved;
    return true;
}

/* Of the signal frame, if the kernel switched to an alternate stack for it; otherwise 0. Valgrind's
 * frames cannot be moved, and it reports any look below the stack pointer. */
static size_t switched_frame_bytes(siginfo_t *info, ucontext_t *context)
{
    const stack_t *stack = &context->uc_stack;
    char *frame = arch_signal_frame(info, context);
    return !process.under_valgrind && holds(stack, (uintptr_t)frame) &&
                   !holds(stack, arch_context_sp(context))
               ? (size_t)((char *)stack->ss_sp + stack->ss_size - frame)
               : 0;
}

bool handler_has_room(siginfo_t *info, ucontext_t *context)
{
    size_t bytes = switched_frame_bytes(info, context);
    uint64_t top = arch_context_sp(context) - RED_ZONE_BYTES;
    return !bytes || (is_writable(top - sizeof top) && is_writable(top - bytes - FRAME_ALIGNMENT));
}

void handler_enter_on_interrupted_stack(signal_handler *handler, siginfo_t *info,
                                        ucontext_t *context, void *trampoline)
{
    size_t bytes = switched_frame_bytes(info, context);
    if (!bytes)
        return;
    char *frame = arch_signal_frame(info, context);
    uint64_t highest = arch_context_sp(context) - RED_ZONE_BYTES - bytes;
    intptr_t shift = (intptr_t)(highest - (uintptr_t)frame) & -(intptr_t)FRAME_ALIGNMENT;
    memcpy(frame + shift, frame, bytes);
    arch_enter_handler((uintptr_t)handler, info->si_signo, (char *)info, (char *)context, shift,
                       trampoline);
}
