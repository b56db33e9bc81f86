#include "compare/statistics.h"

#include <math.h>

#define DOUBT 0.05

/* From there on, Student's distribution is as good as normal. */
enum { FREEDOM_LIMIT = 200 };

/* A few runs may agree by luck, so scatter within the known variance does not prove that there is
 * no other. Knowing it is taken to be worth one more run a side. */
enum { FREEDOM_FROM_KNOWLEDGE = 2 };

/* The finite series of Abramowitz and Stegun, 26.7.3 and 26.7.4. */
static double whole_tail(double t, int freedom)
{
    double angle = atan(t / sqrt(freedom)), cosine = cos(angle);
    bool odd = freedom % 2;
    double sum = 0, term = odd ? cosine : 1;
    for (int power = odd; power <= freedom - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    double within = odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
    return fmax(0, (1 - within) / 2);
}

double student_tail(double t, double freedom)
{
    if (!(freedom < FREEDOM_LIMIT))
        return erfc(t / M_SQRT2) / 2;
    freedom = fmax(freedom, 1);
    int below = (int)freedom;
    double part = freedom - below;
    return pow(whole_tail(t, below), 1 - part) * pow(whole_tail(t, below + 1), part);
}

double observations_mean(struct observations observations)
{
    double sum = 0;
    for (size_t i = 0; i < observations.count; i++)
        sum += observations.values[i];
    return sum / (double)observations.count;
}

/* Of one value, beyond what was known. */
static double further_variance(struct observations observations)
{
    double mean = observations_mean(observations), squares = 0;
    for (size_t i = 0; i < observations.count; i++)
        squares += (observations.values[i] - mean) * (observations.values[i] - mean);
    return observations.count < 2
               ? 0
               : fmax(0, squares / (double)(observations.count - 1) - observations.known_variance);
}

struct difference difference_of(struct observations base, struct observations new,
                                double base_factor)
{
    double base_count = (double)base.count, new_count = (double)new.count;
    double base_weight = base_factor * base_factor / base_count, new_weight = 1 / new_count;
    double of_base = base_weight * further_variance(base.count > 1 ? base : new);
    double of_new = new_weight * further_variance(new.count > 1 ? new : base);
    double variance =
        of_base + of_new + base_weight * base.known_variance + new_weight * new.known_variance;
    double freedom = INFINITY;
    if (of_base + of_new > 0 && base.count > 1 && new.count > 1)
        freedom = variance * variance /
                  (of_base * of_base / (base_count - 1) + of_new * of_new / (new_count - 1));
    else if (of_base + of_new > 0)
        freedom = pow(variance / (of_base + of_new), 2) * (base_count + new_count - 2);
    if (base.count > 1 || new.count > 1)
        freedom = fmin(freedom, base_count + new_count - 2 + FREEDOM_FROM_KNOWLEDGE);
    return (struct difference){observations_mean(new) - base_factor * observations_mean(base),
                               sqrt(variance), freedom};
}

double difference_margin(struct difference difference)
{
    double low = 1.9, high = 12.8; /* around the values for infinite freedom, and for 1 */
    while (difference.standard_error > 0 && high - low > 1e-3) {
        double middle = (low + high) / 2;
        *(student_tail(middle, difference.freedom) > DOUBT / 2 ? &low : &high) = middle;
    }
    return high * difference.standard_error;
}

static double chance_by_noise(struct difference difference)
{
    if (difference.standard_error > 0)
        return student_tail(fabs(difference.value) / difference.standard_error, difference.freedom);
    return difference.value != 0 ? 0 : 1;
}

bool difference_is_real(struct difference difference, size_t test_count)
{
    return 2 * chance_by_noise(difference) * (double)(test_count ? test_count : 1) < DOUBT;
}

bool observations_exceed(struct observations base, struct observations new, double share)
{
    struct difference excess = difference_of(base, new, 1 + share);
    double rounding = 1e-14 * observations_mean(new);
    return excess.value > rounding && chance_by_noise(excess) < DOUBT;
}
