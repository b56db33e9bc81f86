/* Welch's t-test, for measurements of which a part of the noise is known beforehand. */
#ifndef HOOKLINE_COMPARE_STATISTICS_H
#define HOOKLINE_COMPARE_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

struct observations {
    const double *values; /* one a run */
    size_t count;
    double known_variance; /* of one value, such as that of sampling */
};

struct difference {
    double value, standard_error;
    double freedom; /* INFINITY with one run a side */
};

double observations_mean(struct observations observations);

/* Of the means: `new` minus `base_factor` times `base`. A side with one run is taken to scatter as
 * the other does. */
struct difference difference_of(struct observations base, struct observations new,
                                double base_factor);

/* Half the width of its 95% confidence interval. */
double difference_margin(struct difference difference);

/* Noise alone makes any of `test_count` such tests true at most 5% of the time. */
bool difference_is_real(struct difference difference, size_t test_count);

/* Whether `new` exceeds `base` by more than that share of it, with 95% confidence. */
bool observations_exceed(struct observations base, struct observations new, double share);

/* The chance that Student's t is above `t`, which is not negative. */
double student_tail(double t, double freedom);

#endif
