/* A process's running totals at one moment. Two of them give what it did in between. */
#ifndef HOOKLINE_LIVE_READINGS_H
#define HOOKLINE_LIVE_READINGS_H

#include "endings/ending.h"

enum measure {
    MEASURE_SELF_NS,       /* by function */
    MEASURE_MPI_CALLS,     /* by MPI function */
    MEASURE_COMMUNICATORS, /* alive, by the function that made them */
    MEASURE_COUNT
};

struct amount {
    uint32_t name;
    double value;
};

typedef ARRAY(struct amount) amounts;

struct reading {
    uint64_t ns, cpu_ns, mpi_ns; /* since the process started */
    amounts amounts[MEASURE_COUNT];
};

struct named_frame {
    uint32_t name;
    bool is_users;
};

/* What all readings of a job share. A zeroed one is ready. */
struct reading_names {
    struct ending_reader reader;
    struct text_numbering texts; /* the names of amounts */
    struct pair_numbering frame_numbers;
    ARRAY(struct named_frame) frames;
};

struct reading reading_take(struct reading_names *names, const struct image *image);
struct reading reading_copy(const struct reading *reading);
void reading_free(struct reading *reading);
void reading_names_free(struct reading_names *names);

/* Sums are by name, with every name in its place. */
void amounts_add(amounts *sums, uint32_t name, double value);

/* Turns sums into a list of those above zero, largest first. */
void amounts_rank(amounts *sums);

#endif
