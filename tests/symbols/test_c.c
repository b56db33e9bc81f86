/* C with debug information. The argument names one way in which plain.c was compiled. */

#include "fixture.h"

#define PLAIN SOURCES "/plain.c"
#define KERNEL SOURCES "/kernel.h"

static struct fixture program;

static void inlined_frames_have_their_call_sites(void **state)
{
    (void)state;
    assert_int_equal(symbols_state(program.symbols), SYMBOLS_WITH_LINES);
    const struct source_frame *frames = fixture_frames(&program, KERNEL, "store", true);
    assert_string_equal(frames[0].function, "innermost");
    assert_defined_at(frames[0], KERNEL, "innermost");
    assert_string_equal(frames[1].function, "middle");
    assert_true(frames[1].inlined);
    assert_defined_at(frames[1], PLAIN, "middle");
    assert_located_at(frames[1], PLAIN, "calls_innermost");
    assert_string_equal(frames[2].function, "outer");
    assert_false(frames[2].inlined);
    assert_defined_at(frames[2], PLAIN, "outer");
    assert_located_at(frames[2], PLAIN, "calls_middle");
}

static void a_function_is_the_same_inlined_or_not(void **state)
{
    (void)state;
    assert_defined_at(fixture_frame_named(&program, "both_ways", true), PLAIN, "both_ways");
    assert_defined_at(fixture_frame_named(&program, "both_ways", false), PLAIN, "both_ways");
}

static void cold_code_belongs_to_its_function(void **state)
{
    (void)state;
    struct source_frame frame = *fixture_frames(&program, PLAIN, "rare", false);
    assert_string_equal(frame.function, "split");
    assert_defined_at(frame, PLAIN, "split");
}

static void a_parallel_region_belongs_to_its_function(void **state)
{
    (void)state;
    struct source_frame frame = *fixture_frames(&program, PLAIN, "parallel_body", false);
    assert_string_equal(frame.function, "parallel_host");
    assert_defined_at(frame, PLAIN, "parallel_host");
}

static void public_aliases_win_over_the_names_in_dwarf(void **state)
{
    (void)state;
    uint64_t address = fixture_symbol(program.path, "PMPI_Send").start;
    assert_string_equal(fixture_holder(program.symbols, address).function, "MPI_Send");
    address = fixture_symbol(program.path, "__internal_write").start;
    assert_string_equal(fixture_holder(program.symbols, address).function, "public_write");
}

static void c_keeps_its_trailing_underscore(void **state)
{
    (void)state;
    uint64_t address = fixture_symbol(program.path, "not_fortran_").start;
    assert_string_equal(fixture_holder(program.symbols, address).function, "not_fortran_");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(inlined_frames_have_their_call_sites),
        cmocka_unit_test(a_function_is_the_same_inlined_or_not),
        cmocka_unit_test(cold_code_belongs_to_its_function),
        cmocka_unit_test(a_parallel_region_belongs_to_its_function),
        cmocka_unit_test(public_aliases_win_over_the_names_in_dwarf),
        cmocka_unit_test(c_keeps_its_trailing_underscore),
    };
    return fixture_run_tests(&program, argc, argv, tests, sizeof tests / sizeof *tests);
}
