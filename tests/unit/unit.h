/* cmocka, with the headers that must precede it. */
#ifndef HOOKLINE_TESTS_UNIT_H
#define HOOKLINE_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

static inline __attribute__((unused)) void assert_new_text(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    free(text);
}

#endif
