/* C++ with debug information. The argument names one way in which classes.cpp was compiled. */
#include <string.h>

#include "fixture.h"

#define CLASSES SOURCES "/classes.cpp"

static struct fixture program;

static const char *name_at(const char *mark, bool inlined)
{
    return fixture_frames(&program, CLASSES, mark, inlined)->function;
}

static bool is_from_clang(void)
{
    return strstr(program.path + strlen(FIXTURES), "clang") != NULL;
}

static void members_are_qualified_and_have_no_parameters(void **state)
{
    (void)state;
    assert_string_equal(name_at("constructor", false), "physics::Pair::Pair");
    assert_string_equal(name_at("call_operator", false), "physics::Pair::operator()");
    assert_string_equal(name_at("less", false), "physics::Pair::operator<");
    assert_string_equal(name_at("local_class", false), "physics::with_lambda::Local::run");
}

static void a_member_is_located_at_its_definition(void **state)
{
    (void)state;
    assert_defined_at(fixture_frame_named(&program, "physics::Pair::compute", false), CLASSES,
                      "compute");
}

static void a_function_is_the_same_inlined_or_not(void **state)
{
    (void)state;
    for (int inlined = 0; inlined < 2; inlined++) {
        const char *local = "physics::(anonymous namespace)::both_ways";
        assert_defined_at(fixture_frame_named(&program, local, inlined), CLASSES, "both_ways");
        assert_defined_at(fixture_frame_named(&program, "physics::scale<long>", inlined), CLASSES,
                          "scale");
    }
}

static void a_function_without_a_symbol_is_spelled_like_the_rest(void **state)
{
    (void)state;
    assert_string_equal(name_at("only_inlined", true),
                        "physics::(anonymous namespace)::only_inlined<unsigned long>");
}

static void lambdas_are_told_apart(void **state)
{
    (void)state;
    const char *kept = name_at("kept_lambda", false), *host = "physics::with_lambda::";
    struct source_frame inlined = *fixture_frames(&program, CLASSES, "lambda_body", true);
    assert_memory_equal(kept, host, strlen(host));
    assert_memory_equal(inlined.function, host, strlen(host));
    assert_string_not_equal(kept, inlined.function);
    assert_defined_at(inlined, CLASSES, "inlined_lambda");
}

static void a_parallel_region_belongs_to_its_function(void **state)
{
    (void)state;
    struct source_frame frame = *fixture_frames(&program, CLASSES, "parallel_body", false);
    assert_string_equal(frame.function, "physics::Pair::smooth");
    assert_defined_at(frame, CLASSES, "smooth");
}

static void a_parallel_region_is_not_given_to_the_wrong_instance(void **state)
{
    (void)state;
    const char *name = name_at("parallel_template", false);
    if (is_from_clang() && strcmp(name, "physics::relax<>") == 0)
        return; /* older versions do not record the instance */
    assert_true(strcmp(name, "physics::relax<int>") == 0 ||
                strcmp(name, "physics::relax<long>") == 0);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_are_qualified_and_have_no_parameters),
        cmocka_unit_test(a_member_is_located_at_its_definition),
        cmocka_unit_test(a_function_is_the_same_inlined_or_not),
        cmocka_unit_test(a_function_without_a_symbol_is_spelled_like_the_rest),
        cmocka_unit_test(lambdas_are_told_apart),
        cmocka_unit_test(a_parallel_region_belongs_to_its_function),
        cmocka_unit_test(a_parallel_region_is_not_given_to_the_wrong_instance),
    };
    return fixture_run_tests(&program, argc, argv, tests, sizeof tests / sizeof *tests);
}
