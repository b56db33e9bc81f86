#ifndef HOOKLINE_TESTS_FUZZ_SHOW_H
#define HOOKLINE_TESTS_FUZZ_SHOW_H

#include <stdbool.h>

/* Makes every view, the page's data and the exports of one file, and throws them away. Returns
 * whether the profile opened. */
bool show_profile(const char *path);

#endif
