#include "link/counter_list.h"
#include "merge/counter_scale.h"
#include "unit.h"

static uint64_t scale(uint64_t count, uint32_t weight, uint64_t enabled_ns, uint64_t running_ns)
{
    const struct counter_item counter = {"", enabled_ns, running_ns, weight, 0};
    return counter_scale(&counter, count);
}

static void scales_by_the_time_that_a_counter_was_switched_out(void **state)
{
    (void)state;
    assert_int_equal(scale(1000, 1, 400, 400), 1000);
    assert_int_equal(scale(1000, 1, 400, 100), 4000);
    assert_int_equal(scale(1000, 8, 300, 200), 12000);
    assert_int_equal(scale(1ULL << 50, 1, 1ULL << 47, 1ULL << 46), 1ULL << 51);
}

static void survives_times_that_cannot_be(void **state)
{
    (void)state;
    assert_int_equal(scale(1000, 1, 400, 0), 1000);
    assert_int_equal(scale(1000, 1, 100, 400), 1000);
    assert_int_equal(scale(UINT64_MAX, 16, UINT64_MAX, 1), INT64_MAX);
}

static void reads_presets_raw_codes_and_encodings_once_each(void **state)
{
    (void)state;
    struct counter_list list = {0};
    counter_list_add(&list, "IPC, cycles,r01c7,flops@4@10c7@0@4@1,flops@4");
    assert_int_equal(list.count, 5);
    assert_string_equal(list.items[1].name, "instructions");
    assert_int_equal(list.items[2].event.config, 0x1c7);
    assert_int_equal(list.items[3].event.config, 0x10c7);
    assert_int_equal(list.items[3].weight, 4);
    assert_true(list.items[3].known && !list.items[4].known);
}

static void says_when_the_list_is_too_long(void **state)
{
    (void)state;
    struct counter_list list = {0};
    counter_list_add(&list, "r1,r2,r3,r4,r5,r6,r7,r8,r9,ra,rb,rc,rd,re,rf,r10");
    assert_false(list.too_long);
    counter_list_add(&list, "r11");
    assert_true(list.too_long);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scales_by_the_time_that_a_counter_was_switched_out),
        cmocka_unit_test(survives_times_that_cannot_be),
        cmocka_unit_test(reads_presets_raw_codes_and_encodings_once_each),
        cmocka_unit_test(says_when_the_list_is_too_long)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
