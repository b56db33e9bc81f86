/* Work that a forked copy of this process does meanwhile, and whose result is what it writes. */
#ifndef HOOKLINE_BASE_ERRAND_H
#define HOOKLINE_BASE_ERRAND_H

#include <stdio.h>
#include <sys/types.h>

typedef void errand_work(FILE *out, const void *subject);

struct errand {
    errand_work *work;
    const void *subject;
    FILE *result;
    pid_t pid;
};

struct errand errand_start(errand_work *work, const void *subject);

/* Waits for it, or does the work here if no copy could. The caller frees the result. */
void *errand_finish(struct errand *errand, size_t *bytes);

#endif
