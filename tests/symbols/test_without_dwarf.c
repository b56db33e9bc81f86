/* Code that only symbols, unwind tables or nothing at all describe. */
#include <inttypes.h>
#include <unistd.h>

#include "base/alloc.h"
#include "fixture.h"

static void assert_named(struct fixture *program, uint64_t address, const char *name)
{
    struct source_frame frame = fixture_holder(program->symbols, address);
    assert_string_equal(frame.function, name);
    assert_true(frame.named);
}

static void assert_grouped(struct fixture *program, uint64_t start, uint64_t end)
{
    char *name = alloc_format("program+0x%" PRIx64, start);
    for (uint64_t address = start; address < end; address++) {
        struct source_frame frame = fixture_holder(program->symbols, address);
        assert_string_equal(frame.function, name);
        assert_false(frame.named);
    }
    free(name);
}

static void symbols_give_names_but_no_lines(void **state)
{
    (void)state;
    struct fixture program = fixture_open(FIXTURE("names-only"));
    assert_int_equal(symbols_state(program.symbols), SYMBOLS_NAMES_ONLY);
    assert_named(&program, fixture_symbol(program.path, "hidden").end - 1, "hidden");
    assert_named(&program, fixture_symbol(program.path, "PMPI_Send").start, "MPI_Send");
    assert_named(&program, fixture_symbol(program.path, "not_fortran_").start, "not_fortran_");
    assert_null(fixture_frame_named(&program, "cloned", false).file);
    assert_string_equal(fixture_holder(program.symbols, UINT64_MAX).function, "program (unknown)");
    fixture_close(&program);
}

static void fortran_is_recognised_by_its_runtime(void **state)
{
    (void)state;
    if (access(FIXTURE("gfortran-names-only"), R_OK) != 0)
        skip();
    struct fixture program = fixture_open(FIXTURE("gfortran-names-only"));
    assert_named(&program, fixture_symbol(program.path, "legacy_").start, "legacy");
    assert_named(&program, fixture_symbol(program.path, "__solver_MOD_smooth._omp_fn.0").start,
                 "solver::smooth");
    assert_true(fixture_frame_named(&program, "inner", false).named);
    fixture_close(&program);
}

static void stripped_functions_are_grouped_by_their_unwind_entries(void **state)
{
    (void)state;
    struct fixture program = fixture_open(FIXTURE("stripped"));
    assert_int_equal(symbols_state(program.symbols), SYMBOLS_STRIPPED);
    static const char *const functions[] = {"outer", "hidden", "main"};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        struct span function = fixture_symbol(FIXTURE("names-only"), functions[i]);
        assert_grouped(&program, function.start, function.end);
    }
    fixture_close(&program);
}

static void a_symbol_never_covers_its_neighbours(void **state)
{
    (void)state;
    uint64_t base = fixture_symbol(FIXTURE("assembly"), "sized").start;
    for (int stripped = 0; stripped < 2; stripped++) {
        struct fixture program = fixture_open_variant(stripped ? "assembly-stripped" : "assembly");
        assert_named(&program, base + 63, "sized");
        assert_grouped(&program, base + 64, base + 128);
        assert_grouped(&program, base + 128, base + 192);
        assert_named(&program, base + 255, "unsized_with_frame");
        assert_grouped(&program, base + 256, base + (stripped ? 384 : 320));
        if (!stripped)
            assert_named(&program, base + 383, "unsized");
        assert_named(&program, base + 384, "last");
        fixture_close(&program);
    }
}

static void stubs_are_named_after_their_targets(void **state)
{
    (void)state;
    struct fixture program = fixture_open(FIXTURE("stripped"));
#ifdef __x86_64__
    assert_true(fixture_frame_named(&program, "puts@plt", false).named);
#else
    assert_false(fixture_frame_named(&program, "program (PLT)", false).named);
#endif
    fixture_close(&program);
}

static void dropped_code_lends_nothing_to_the_code_that_stays(void **state)
{
    (void)state;
    struct fixture program = fixture_open(FIXTURE("dropped"));
    struct span kept = fixture_symbol(program.path, "main");
    uint32_t first_line = fixture_line(SOURCES "/dropped.c", "main");
    for (uint64_t address = kept.start; address < kept.end; address++) {
        const struct source_frame *frames;
        assert_int_equal(symbols_lookup(program.symbols, address, &frames), 1);
        assert_string_equal(frames->function, "main");
        assert_true(!frames->file || frames->line >= first_line);
    }
    fixture_close(&program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(symbols_give_names_but_no_lines),
        cmocka_unit_test(fortran_is_recognised_by_its_runtime),
        cmocka_unit_test(stripped_functions_are_grouped_by_their_unwind_entries),
        cmocka_unit_test(a_symbol_never_covers_its_neighbours),
        cmocka_unit_test(stubs_are_named_after_their_targets),
        cmocka_unit_test(dropped_code_lends_nothing_to_the_code_that_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
