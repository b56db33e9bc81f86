/* Stacks that are deeper than the caller's array. */
#include <string.h>

#include "harness.h"

static FRAME void recurse(unsigned levels)
{
    if (levels == 0)
        sample_here();
    else
        recurse(levels - 1);
}

static FRAME void pong(unsigned levels);

static FRAME void ping(unsigned levels)
{
    if (levels == 0)
        sample_here();
    else
        pong(levels - 1);
}

static FRAME void pong(unsigned levels)
{
    ping(levels - 1);
}

static unsigned count_markers(void)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < sample.stack.depth; i++)
        count += frame_module(sample.frames[i]) == FRAME_MODULE_MARKER;
    return count;
}

static FRAME void recursion_that_fits_is_kept(void)
{
    NOTE_CALLER();
    recurse(400);
    check_callers_from(403);
}

static FRAME void longer_recursion_is_folded(void)
{
    NOTE_CALLER();
    recurse(3000);
    check_callers_from(4);
}

static FRAME void mutual_recursion_keeps_both_ends(void)
{
    ping(0);
    struct sample shallow = sample;
    ping(2000);
    CHECK(!sample.stack.whole && sample.stack.depth == SAMPLE_CAPACITY);
    CHECK(count_markers() == 1);
    CHECK(sample.frames[SAMPLE_CAPACITY / 2] == frame_marker(MARKER_CUT_STACK));
    CHECK(memcmp(sample.frames, shallow.frames, 2 * sizeof(uint64_t)) == 0);
    uint32_t outer = shallow.stack.depth - 3;
    CHECK(memcmp(sample.frames + SAMPLE_CAPACITY - outer, shallow.frames + 3, outer * 8UL) == 0);
}

static void endless_recursion_is_cut_without_a_marker(void)
{
    recurse(100000);
    CHECK(!sample.stack.whole && sample.stack.depth == 3 && count_markers() == 0);
    ping(100000);
    CHECK(!sample.stack.whole && sample.stack.depth == SAMPLE_CAPACITY && count_markers() == 0);
}

static FRAME void tiny_arrays_are_not_overrun(void)
{
    ucontext_t context;
    CHECK(getcontext(&context) == 0);
    for (uint32_t capacity = 0; capacity < 4; capacity++) {
        uint64_t frames[4] = {0};
        struct call_stack stack = {.frames = frames, .capacity = capacity};
        unwind_context(own_unwinder(), &context, &stack);
        CHECK(!stack.whole && stack.depth == capacity && frames[capacity] == 0);
    }
}

int main(void)
{
    RUN(recursion_that_fits_is_kept);
    RUN(longer_recursion_is_folded);
    RUN(mutual_recursion_keeps_both_ends);
    RUN(endless_recursion_is_cut_without_a_marker);
    RUN(tiny_arrays_are_not_overrun);
    return 0;
}
