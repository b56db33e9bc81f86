#include "base/text.h"
#include "unit.h"

#define BAD "\xef\xbf\xbd"

static void replaces_what_is_not_utf8(void **state)
{
    (void)state;
    assert_new_text(text_valid("größe\t"), "größe\t");
    assert_new_text(text_valid("cut \xe6\x97"), "cut " BAD BAD);
    assert_new_text(text_valid("overlong \xc0\xaf"), "overlong " BAD BAD);
    assert_new_text(text_valid("surrogate \xed\xa0\x80"), "surrogate " BAD BAD BAD);
    assert_new_text(text_valid("beyond \xf4\x90\x80\x80"), "beyond " BAD BAD BAD BAD);
}

static void keeps_controls_from_the_terminal(void **state)
{
    (void)state;
    assert_new_text(text_printable("\033[2J\n\x7f\xc2\x9b"), BAD "[2J" BAD BAD BAD);
}

static void fits_by_columns_not_bytes(void **state)
{
    (void)state;
    assert_int_equal(text_width("ö日本"), 5);
    assert_new_text(text_fitted("größe", 5), "größe");
    assert_new_text(text_fitted("physics::Solver::step", 12), "phy...::step");
    for (int width = 3; width < 24; width++) {
        char *fitted = text_fitted("日本語日本語日本語日本語", width);
        assert_in_range(text_width(fitted), width - 1, width);
        free(fitted);
    }
}

static void quotes_only_what_a_shell_would_change(void **state)
{
    (void)state;
    assert_new_text(text_shell_quoted("runs/a-1.b"), "runs/a-1.b");
    assert_new_text(text_shell_quoted(""), "''");
    assert_new_text(text_shell_quoted("it's $x"), "'it'\\''s $x'");
}

int main(void)
{
    text_init();
    const struct CMUnitTest tests[] = {cmocka_unit_test(replaces_what_is_not_utf8),
                                       cmocka_unit_test(keeps_controls_from_the_terminal),
                                       cmocka_unit_test(fits_by_columns_not_bytes),
                                       cmocka_unit_test(quotes_only_what_a_shell_would_change)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
