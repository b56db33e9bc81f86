#include "profile/number_list.h"
#include "unit.h"

static void holds_what_was_written(void **state)
{
    (void)state;
    number_list list = {0};
    assert_true(number_list_parse(&list, "9, 0,4-7"));
    for (long number = -1; number <= 10; number++)
        assert_int_equal(number_list_holds(&list, number),
                         number == 0 || number == 9 || (number >= 4 && number <= 7));
    free(list.items);
}

static void refuses_what_is_no_list(void **state)
{
    (void)state;
    const char *const texts[] = {
        "", ",", "1,", "-1", "1-", "3-2", "1-2-3", "a", "1 2", "0x1", "0-99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        number_list list = {0};
        if (number_list_parse(&list, texts[i]))
            fail_msg("accepted '%s'", texts[i]);
        free(list.items);
    }
}

static void joins_neighbours_and_cuts_long_lists(void **state)
{
    (void)state;
    number_list list = {0};
    number_list_add(&list, 0, 0);
    assert_new_text(number_list_describe(&list, "rank"), "rank 0");
    number_list_add(&list, 1, 2);
    assert_new_text(number_list_describe(&list, "rank"), "ranks 0-2");
    for (long number = 4; number < 24; number += 2)
        number_list_add(&list, number, number);
    assert_new_text(number_list_describe(&list, "rank"), "ranks 0-2,4,6,8,10,12,14,16 and 3 more");
    free(list.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(holds_what_was_written),
                                       cmocka_unit_test(refuses_what_is_no_list),
                                       cmocka_unit_test(joins_neighbours_and_cuts_long_lists)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
