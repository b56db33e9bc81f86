#include <math.h>

#include "compare/statistics.h"
#include "unit.h"

enum { RUNS = 5, TRIALS = 20000, FUNCTIONS = 40 };

static unsigned short seed[3];

static double normal(void)
{
    return sqrt(-2 * log(1 - erand48(seed))) * cos(2 * M_PI * erand48(seed));
}

static struct observations draw(double *values, size_t count, double mean, double known_share)
{
    double deviation = 0.05 * mean;
    for (size_t i = 0; i < count; i++)
        values[i] = mean + deviation * normal();
    return (struct observations){values, count, known_share * deviation * deviation};
}

static double share_of_alarms(size_t base_count, size_t new_count, double factor)
{
    double base[RUNS], new[RUNS];
    int alarms = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct observations before = draw(base, base_count, 1, 0);
        alarms += observations_exceed(before, draw(new, new_count, factor, 0), 0.05);
    }
    print_message("%zu against %zu runs, %+.0f%%: %.2f%% alarms\n", base_count, new_count,
                  100 * (factor - 1), 100.0 * alarms / TRIALS);
    return (double)alarms / TRIALS;
}

static void tails_are_those_of_the_tables(void **state)
{
    (void)state;
    assert_float_equal(student_tail(12.706, 1), 0.025, 1e-4);
    assert_float_equal(student_tail(2.920, 2), 0.05, 1e-4);
    assert_float_equal(student_tail(4.032, 5), 0.005, 1e-5);
    assert_float_equal(student_tail(2.306, 8), 0.025, 1e-4);
    assert_float_equal(student_tail(1.960, INFINITY), 0.025, 1e-4);
    assert_float_equal(difference_margin((struct difference){0, 2, 8}), 2 * 2.306, 0.01);
}

static void gate_meets_both_targets(void **state)
{
    (void)state;
    assert_true(share_of_alarms(RUNS, RUNS, 1) < 0.02);
    assert_true(share_of_alarms(RUNS, RUNS, 1.2) >= 0.95);
    assert_true(share_of_alarms(RUNS, RUNS, 1.05) < 0.06);
    assert_true(share_of_alarms(RUNS, 1, 1) < 0.02);
}

static void exact_figures_need_no_repeats(void **state)
{
    (void)state;
    struct observations zero = {(double[]){0}, 1, 0}, hundred = {(double[]){100}, 1, 0};
    assert_true(observations_exceed(hundred, (struct observations){(double[]){116}, 1, 0}, 0.15));
    assert_false(observations_exceed(hundred, (struct observations){(double[]){115}, 1, 0}, 0.15));
    assert_false(observations_exceed(hundred, hundred, 0));
    assert_true(observations_exceed(zero, hundred, 0.05));
    assert_false(observations_exceed(zero, zero, 0.05));
}

static double share_with_false_change(size_t count, double known_share)
{
    double base[RUNS], new[RUNS];
    int misled = 0, trials = TRIALS / 10;
    for (int trial = 0; trial < trials; trial++) {
        bool any = false;
        for (int function = 0; function < FUNCTIONS; function++) {
            struct observations before = draw(base, count, 1, known_share);
            any |= difference_is_real(difference_of(before, draw(new, count, 1, known_share), 1),
                                      FUNCTIONS);
        }
        misled += any;
    }
    print_message("%zu runs, %.0f%% of the variance known: %.1f%% show a change\n", count,
                  100 * known_share, 100.0 * misled / trials);
    return (double)misled / trials;
}

static void many_functions_seldom_show_a_false_change(void **state)
{
    (void)state;
    assert_true(share_with_false_change(1, 1) < 0.07);
    for (size_t count = 2; count <= RUNS; count++)
        for (int quarters = 0; quarters <= 4; quarters++)
            assert_true(share_with_false_change(count, quarters / 4.0) < 0.07);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tails_are_those_of_the_tables),
                                       cmocka_unit_test(gate_meets_both_targets),
                                       cmocka_unit_test(exact_figures_need_no_repeats),
                                       cmocka_unit_test(many_functions_seldom_show_a_false_change)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
