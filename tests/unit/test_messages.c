#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/messages.h"

static void add(message_ends *ends, int sender, uint64_t sent_ns, uint64_t received_ns)
{
    struct message_end end = {.sender = sender, .receiver = !sender, .context = 1};
    end.ns = end.posted_ns = sent_ns;
    end.process = (uint32_t)sender;
    ARRAY_PUSH(ends, end);
    end.ns = end.posted_ns = received_ns;
    end.process = !sender;
    end.receives = true;
    ARRAY_PUSH(ends, end);
}

/* Returns how many receives have a send, all of which are checked. */
static size_t match_and_align(message_ends *ends)
{
    clock_steps steps[2] = {0};
    size_t matched = 0;
    messages_match(ends);
    messages_align(ends, steps, 2);
    ARRAY_EACH (end, ends) {
        assert_true(end == ends->items || end[-1].process != end->process || end[-1].ns <= end->ns);
        if (end->receives && end->partner != NO_PARTNER) {
            assert_true(ends->items[end->partner].ns <= end->ns);
            matched++;
        }
    }
    free(steps[0].items);
    free(steps[1].items);
    free(ends->items);
    return matched;
}

static void a_drifting_clock_is_followed(void **state)
{
    (void)state;
    message_ends ends = {0};
    for (uint64_t trip = 1; trip <= 100; trip++) {
        uint64_t own_ns = 1000 * trip, drifting_ns = 990 * trip + 500;
        add(&ends, 0, own_ns, drifting_ns + 10);
        add(&ends, 1, drifting_ns + 20, own_ns + 30);
    }
    assert_int_equal(match_and_align(&ends), 200);
}

static void an_impossible_order_is_left_unmatched(void **state)
{
    (void)state;
    message_ends ends = {0};
    add(&ends, 0, 20, 10);
    add(&ends, 1, 20, 10);
    assert_int_equal(match_and_align(&ends), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_drifting_clock_is_followed),
                                       cmocka_unit_test(an_impossible_order_is_left_unmatched)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
