/* Fortran. The argument names one way in which solver.f90 was compiled. */
#include "fixture.h"

#define SOLVER SOURCES "/solver.f90"

static struct fixture program;

static const char *name_at(const char *mark, bool inlined)
{
    return fixture_frames(&program, SOLVER, mark, inlined)->function;
}

static void module_procedures_have_their_module(void **state)
{
    (void)state;
    assert_string_equal(name_at("tiny", true), "solver::tiny");
    assert_string_equal(name_at("residual", false), "solver::residual");
}

static void contained_procedures_have_their_host(void **state)
{
    (void)state;
    assert_string_equal(name_at("inner", false), "solver::smooth::inner");
    assert_string_equal(name_at("helper", true), "legacy::helper");
}

static void external_procedures_have_no_underscore(void **state)
{
    (void)state;
    assert_defined_at(fixture_frame_named(&program, "legacy", false), SOLVER, "legacy");
}

static void the_main_program_has_its_own_name(void **state)
{
    (void)state;
    assert_defined_at(fixture_frame_named(&program, "weather", false), SOLVER, "weather");
}

static void a_parallel_region_belongs_to_its_procedure(void **state)
{
    (void)state;
    struct source_frame frame = *fixture_frames(&program, SOLVER, "parallel_body", false);
    assert_string_equal(frame.function, "solver::smooth");
    assert_defined_at(frame, SOLVER, "smooth");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(module_procedures_have_their_module),
        cmocka_unit_test(contained_procedures_have_their_host),
        cmocka_unit_test(external_procedures_have_no_underscore),
        cmocka_unit_test(the_main_program_has_its_own_name),
        cmocka_unit_test(a_parallel_region_belongs_to_its_procedure),
    };
    return fixture_run_tests(&program, argc, argv, tests, sizeof tests / sizeof *tests);
}
