/* Stacks through code without unwind tables, with stale frames planted in its way. */
#include <string.h>
#include <sys/mman.h>

#include "untabled.h"

static kernel *volatile chosen;
static volatile unsigned array_bytes = 2000;

static FRAME void leave_frames_behind(unsigned levels)
{
    char array[40];
    keep(array);
    if (levels > 0)
        leave_frames_behind(levels - 1);
}

static void (*volatile litter)(unsigned) = leave_frames_behind;

static void ignore_signal(int number, siginfo_t *details, void *context)
{
    (void)number;
    (void)details;
    (void)context;
}

/* Stale frames that unwind to the root, a stale signal frame, and then a call with no target to
 * check, from a frame that needs its frame pointer. */
static FRAME void call_chosen(void)
{
    NOTE_CALLER();
    char array[array_bytes];
    keep(array);
    litter(600);
    raise(SIGUSR1);
    chosen(sample_here);
    keep(array);
}

/* The sample must be sample_here, the kernel, the kernel's caller and then the noted callers. */
static void check_kernel_frame(uint64_t kernel_frame)
{
    check_callers_from(3);
    CHECK(sample.frames[1] - kernel_frame < 64);
}

static uint64_t frame_of(kernel *function)
{
    return expected_frame((const void *)(uint64_t)function);
}

static void kernel_with_a_register_hint(void)
{
    handle_signal(SIGUSR1, ignore_signal, 0);
    chosen = realigning_kernel;
    call_through_shapes(call_chosen);
    check_kernel_frame(frame_of(realigning_kernel));
}

static FRAME void call_plain_kernel(void)
{
    NOTE_CALLER();
    char array[array_bytes];
    keep(array);
    litter(600);
    plain_kernel(sample_here);
    keep(array);
}

static void kernel_with_a_direct_call(void)
{
    call_through_shapes(call_plain_kernel);
    check_kernel_frame(frame_of(plain_kernel));
}

static void kernel_with_a_wrong_table(void)
{
    chosen = misdescribed_kernel;
    call_through_shapes(call_chosen);
    check_kernel_frame(frame_of(misdescribed_kernel));
}

static void take_sample(int number, siginfo_t *details, void *context)
{
    (void)number;
    (void)details;
    sample_context(context);
}

static FRAME void call_trapping_kernel(void)
{
    NOTE_CALLER();
    trapping_kernel();
}

static void interrupted_leaf(void)
{
    handle_signal(SIGTRAP, take_sample, 0);
    call_through_shapes(call_trapping_kernel);
    check_callers_from(2);
}

static void generated_function(void)
{
    size_t bytes = (size_t)(generated_code_end - generated_code);
    char *code = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    char *start = memcpy(code + 64, generated_code, bytes);
    CHECK(mprotect(code, bytes, PROT_READ | PROT_EXEC) == 0);
    __builtin___clear_cache(start, start + bytes);
    chosen = (kernel *)(uint64_t)start;
    call_through_shapes(call_chosen);
    check_callers_from(3);
    CHECK(sample.frames[1] == frame_marker(MARKER_UNKNOWN_CODE));
}

static FRAME void check_compiled(untabled_function *function, unsigned levels)
{
    forget_callers();
    NOTE_CALLER();
    litter(600);
    function(levels, note_caller, sample_here);
    check_callers_from(2);
}

static void compiled_with_frame_pointers(void)
{
    check_compiled(untabled_framed, 0);
    check_compiled(untabled_framed, 40);
}

static FRAME void compiled_without_frame_pointers(void)
{
    NOTE_CALLER();
    litter(600);
    untabled_frameless(5, note_caller, sample_here);
    check_callers_from(2);
}

/* On a stack of return addresses that lead nowhere, there is no right guess, and no guess may be
 * shown. */
static FRAME void sample_without_callers(void)
{
    static uint64_t copy[1024];
    ucontext_t context;
    CHECK(getcontext(&context) == 0);
    sample_context(&context);
    uint64_t kernel_frame = sample.frames[1];
    for (unsigned i = 0; i < 512; i++)
        copy[i] = i % 2 == 0 ? (uint64_t)__builtin_return_address(0) : 0;
    unwind_blocked(own_unwinder(), (uint64_t)__builtin_return_address(0) - 1, (uint64_t)copy,
                   empty_sample());
    CHECK(!sample.stack.whole && sample.stack.depth == 1 && sample.frames[0] == kernel_frame);
}

static void no_root_means_no_guess(void)
{
    plain_kernel(sample_without_callers);
}

int main(void)
{
    RUN(kernel_with_a_register_hint);
    RUN(kernel_with_a_direct_call);
    RUN(kernel_with_a_wrong_table);
    RUN(interrupted_leaf);
    RUN(generated_function);
    RUN(compiled_with_frame_pointers);
    RUN(compiled_without_frame_pointers);
    RUN(no_root_means_no_guess);
    return 0;
}
