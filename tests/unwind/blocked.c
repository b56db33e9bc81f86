/* The stack of a blocked thread in another process, from only its pc and sp. */
#include <string.h>
#include <sys/mman.h>

#include "child.h"

/* What the child sees for itself, with all its registers, in memory that its parent shares. */
static struct own_view {
    uint32_t depth;
    uint64_t addresses[SAMPLE_CAPACITY];
} * own_view;

static FRAME void tell_and_block(void)
{
    sample_here();
    CHECK(sample.stack.whole);
    own_view->depth = sample.stack.depth - 2;
    for (uint32_t i = 0; i < own_view->depth; i++)
        own_view->addresses[i] = frame_address(sample.frames[i + 2]);
    block_for_good();
}

static FRAME void leave_stale_frames(void)
{
    forget_callers();
    variable_frame(64, forget_callers);
}

static FRAME void block_under_shapes(void)
{
    call_through_shapes(leave_stale_frames);
    large_frame(400000, tell_and_block);
}

static FRAME void block_in_handler(int number, siginfo_t *details, void *context)
{
    (void)number;
    (void)details;
    (void)context;
    realigned_frame(100, tell_and_block);
}

static FRAME void raise_signal(void)
{
    raise(SIGUSR1);
}

static FRAME void block_under_a_signal(void)
{
    handle_signal(SIGUSR1, block_in_handler, 0);
    call_through_shapes(raise_signal);
}

static FRAME void check_from_outside(continuation *work)
{
    struct child child = start_child(work);
    struct unwinder *unwinder = new_unwinder(new_address_space(child.pid));
    unwind_blocked(unwinder, child.pc, child.sp, empty_sample());
    CHECK(sample.stack.whole && sample.stack.depth >= own_view->depth + 3);
    const uint64_t *outer = sample.frames + sample.stack.depth - own_view->depth;
    for (uint32_t i = 0; i < own_view->depth; i++)
        CHECK(frame_address(outer[i]) == own_view->addresses[i]);
    CHECK(outer[-1] - expected_frame((const void *)(uint64_t)tell_and_block) < 4096);
    CHECK(strstr(registered[frame_module(sample.frames[0])].path, "/libc") != NULL);

    end_child(child);
    unwind_blocked(unwinder, child.pc, child.sp, empty_sample());
    CHECK(!sample.stack.whole);
}

static void frames_that_need_the_frame_pointer(void)
{
    check_from_outside(block_under_shapes);
}

static void signal_frame(void)
{
    check_from_outside(block_under_a_signal);
}

int main(void)
{
    own_view =
        mmap(NULL, sizeof *own_view, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(own_view != MAP_FAILED);
    RUN(frames_that_need_the_frame_pointer);
    RUN(signal_frame);
    return 0;
}
