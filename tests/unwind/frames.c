/* Stacks that the unwind tables describe: all shapes of frame, signals, threads and coroutines. */
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "shapes.h"

static FRAME void check_own_stack(void)
{
    NOTE_CALLER();
    for (int warm = 0; warm < 2; warm++) {
        errno = EDOM;
        sample_here();
        CHECK(errno == EDOM);
        check_callers_from(2);
    }
}

static FRAME void every_shape_of_frame(void)
{
    NOTE_CALLER();
    call_through_shapes(check_own_stack);
}

static jmp_buf way_back;

static FRAME _Noreturn void check_and_jump_back(void)
{
    NOTE_CALLER();
    check_own_stack();
    longjmp(way_back, 1);
}

static FRAME void end_with_a_call(void)
{
    NOTE_CALLER();
    check_and_jump_back();
}

static void call_as_last_instruction(void)
{
    if (setjmp(way_back) == 0)
        end_with_a_call();
}

/* The handler's stack must be its own two frames, the trampoline, and the interrupted stack. */
static FRAME void compare_with_interrupted(int number, siginfo_t *details, void *context)
{
    (void)details;
    sample_context(context);
    struct sample interrupted = sample;
    sample_here();
    CHECK(interrupted.stack.whole && sample.stack.whole);
    CHECK(sample.stack.depth == interrupted.stack.depth + 3);
    CHECK(memcmp(sample.frames + 3, interrupted.frames, interrupted.stack.depth * 8UL) == 0);
    if (number == SIGUSR1)
        raise(SIGUSR2);
}

static FRAME void raise_signal(void)
{
    NOTE_CALLER();
    sample_here();
    uint32_t outer_depth = sample.stack.depth - 2;
    raise(SIGUSR1);
    CHECK(sample.stack.depth >= outer_depth + 8);
    check_callers_from(sample.stack.depth - outer_depth);
}

static void nested_signals_on_two_stacks(void)
{
    static char alternate[1 << 18];
    CHECK(sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL) == 0);
    handle_signal(SIGUSR1, compare_with_interrupted, 0);
    handle_signal(SIGUSR2, compare_with_interrupted, SA_ONSTACK);
    call_through_shapes(raise_signal);
}

static FRAME void run_coroutine(void)
{
    call_through_shapes(check_own_stack);
    CHECK(sample.stack.depth == 7);
}

static void coroutine(void)
{
    static char stack[1 << 20];
    static ucontext_t outside, inside;
    CHECK(getcontext(&inside) == 0);
    inside.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    inside.uc_link = &outside;
    makecontext(&inside, run_coroutine, 0);
    CHECK(swapcontext(&outside, &inside) == 0);
}

static void vdso_is_named(void)
{
    uint64_t base = getauxval(AT_SYSINFO_EHDR);
    uint64_t frame = unwind_frame_at(own_unwinder(), base + 1024);
    if (base == 0) /* as under an emulator */
        CHECK(frame == frame_marker(MARKER_UNKNOWN_CODE));
    else
        CHECK(strcmp(registered[frame_module(frame)].path, MODULE_VDSO_PATH) == 0);
}

static void single_addresses(void)
{
    uint64_t frame = unwind_frame_at(own_unwinder(), (uint64_t)check_own_stack);
    CHECK(frame == expected_frame((const void *)(uint64_t)check_own_stack));
    CHECK(unwind_frame_at(own_unwinder(), (uint64_t)check_own_stack + 4) == frame + 4);
    CHECK(unwind_frame_at(own_unwinder(), (uint64_t)&frame) == frame_marker(MARKER_UNKNOWN_CODE));
}

/* The loader calls this from its entry point, as it does the constructors of libraries. */
static FRAME void before_main(void)
{
    start_test("before_main");
    NOTE_CALLER();
    sample_here();
}

static void (*run_before_main)(void) __attribute__((section(".preinit_array"), used)) = before_main;

/* With no stack promised, every word comes through the kernel. */
static void *outlive_main_thread(void *main_thread)
{
    CHECK(pthread_join((pthread_t)main_thread, NULL) == 0);
    adopt_thread();
    RUN(every_shape_of_frame);
    unwinder_set_stack(own_unwinder(), 0, 0);
    RUN(every_shape_of_frame);
    exit(0);
}

int main(void)
{
    check_callers_from(2);
    RUN(every_shape_of_frame);
    RUN(call_as_last_instruction);
    RUN(nested_signals_on_two_stacks);
    RUN(coroutine);
    RUN(vdso_is_named);
    RUN(single_addresses);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, outlive_main_thread, (void *)pthread_self()) == 0);
    pthread_exit(NULL);
}
