#include <stdio.h>

#include "base/numbering.h"
#include "unit.h"

enum { KEYS = 10000 };

static void pairs_keep_their_numbers_as_the_table_grows(void **state)
{
    (void)state;
    struct pair_numbering numbering = {0};
    for (uint64_t i = 0; i < 2 * KEYS; i++)
        assert_int_equal(pair_number(&numbering, i % 100, i % KEYS / 100), i % KEYS);
    assert_int_equal(numbering.keys.count, KEYS);
    pair_numbering_free(&numbering);
}

static void texts_are_copied_and_keep_their_numbers(void **state)
{
    (void)state;
    struct text_numbering numbering = {0};
    for (int i = 0; i < 2 * KEYS; i++) {
        char text[16];
        snprintf(text, sizeof text, "%d", i % KEYS);
        assert_int_equal(text_number(&numbering, text), i % KEYS);
    }
    assert_string_equal(numbering.texts.items[42], "42");
    assert_int_equal(text_number(&numbering, ""), KEYS);
    text_numbering_free(&numbering);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_keep_their_numbers_as_the_table_grows),
        cmocka_unit_test(texts_are_copied_and_keep_their_numbers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
