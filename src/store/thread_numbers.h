/* The numbers by which users know threads. The main thread is 0. Working threads follow in the
 * order in which they started, and then the idle helpers of MPI and other libraries. */
#ifndef HOOKLINE_STORE_THREAD_NUMBERS_H
#define HOOKLINE_STORE_THREAD_NUMBERS_H

#include "store/image.h"

struct numbered_thread {
    uint64_t cpu_ns;
    uint32_t openmp_number; /* 0 if unknown */
    bool working;
    uint16_t number;
};

/* By slot. A zeroed one is empty; the caller frees the items. */
typedef ARRAY(struct numbered_thread) thread_numbers;

/* Adds what the threads did in one image of the process, and numbers them anew. */
void thread_numbers_add(thread_numbers *threads, const struct image *image);

#endif
