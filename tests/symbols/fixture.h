/* Reads the programs that the build compiles from fixtures/. Failures fail the running test. */
#ifndef HOOKLINE_TESTS_SYMBOLS_FIXTURE_H
#define HOOKLINE_TESTS_SYMBOLS_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "symbols/spans.h"
#include "symbols/symbols.h"

#define FIXTURE(name) FIXTURES "/" name "/program"

struct fixture {
    char *path;
    struct symbols *symbols;
    uint64_t code_start, code_end;
};

struct fixture fixture_open(const char *path);
struct fixture fixture_open_variant(const char *name);
void fixture_close(struct fixture *fixture);

/* The body of a main whose one argument names the variant that its tests find in `program`. */
static inline int fixture_run_tests(struct fixture *program, int argc, char **argv,
                                    const struct CMUnitTest *tests, size_t test_count)
{
    if (argc != 2)
        return 2;
    *program = fixture_open_variant(argv[1]);
    int failures = _cmocka_run_group_tests(argv[1], tests, test_count, NULL, NULL);
    fixture_close(program);
    return failures;
}

/* What the runtime would record for the file as it is now. */
struct module_identity fixture_identity(const char *path);

/* The extent of a symbol, by its linked name. */
struct span fixture_symbol(const char *path, const char *name);

/* The number of the line of a source file whose comment is @mark. */
uint32_t fixture_line(const char *source, const char *mark);

/* The frames of some code from the marked line, whose innermost frame is `inlined` or not. */
const struct source_frame *fixture_frames(struct fixture *fixture, const char *source,
                                          const char *mark, bool inlined);

/* The first frame of that name, wherever it occurs. */
struct source_frame fixture_frame_named(struct fixture *fixture, const char *function,
                                        bool inlined);

/* The outermost frame at an address. */
struct source_frame fixture_holder(struct symbols *symbols, uint64_t address);

void assert_defined_at(struct source_frame frame, const char *source, const char *mark);
void assert_located_at(struct source_frame frame, const char *source, const char *mark);

#endif
