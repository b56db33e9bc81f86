/* What is compared, and how each kind of figure is added up. */
#ifndef HOOKLINE_COMPARE_QUANTITIES_H
#define HOOKLINE_COMPARE_QUANTITIES_H

#include <stddef.h>

/* Each counter of the runs gets a number after these. */
enum quantity_id {
    Q_WALL,
    Q_COMMAND,
    Q_WORK,
    Q_WAIT,
    Q_MOST_WAIT,
    Q_COMMUNICATION,
    Q_OFF_CPU,
    Q_CPU,
    Q_REGION_SELF,
    Q_CALLS,
    Q_REGION_CALLS,
    Q_MPI_CALLS,
    Q_MPI_BYTES,
    Q_IO_BYTES,
    Q_ALLOCATED,
    Q_HEAP_PEAK,
    Q_MEMORY,
    /* These have no total. */
    Q_SELF,
    Q_TOTAL,
    Q_MOST_WORK,
    Q_CAUSED_WAIT,
    Q_TIME,
    Q_REGION_TOTAL,
    Q_FIRST_COUNTER
};

enum unit { UNIT_SECONDS, UNIT_BYTES, UNIT_COUNT };
enum basis { BASIS_WALL, BASIS_MEAN, BASIS_SUM, BASIS_LARGEST };
enum precision { PRECISION_EXACT, PRECISION_MEASURED, PRECISION_SAMPLED };

struct quantity {
    const char *name;    /* for --metric; NULL if it has no total */
    const char *key;     /* of its total in JSON */
    const char *row_key; /* in a function, region, wait or path */
    const char *label;
    enum unit unit;
    enum basis basis;
    enum precision precision;
};

extern const struct quantity fixed_quantities[Q_FIRST_COUNTER];
extern const char *const unit_names[], *const basis_names[];

#endif
