/* What `hookline run` saw of the command from outside, as its parent. */
#ifndef HOOKLINE_STORE_OUTCOME_H
#define HOOKLINE_STORE_OUTCOME_H

#include <stdbool.h>
#include <stdint.h>

struct outcome {
    int pid, parent_pid;
    int exit_code;
    int signal; /* that ended it, or 0 */
    uint64_t wall_ns;
    uint64_t cpu_ns; /* with the descendants that were waited for */
    char *problem;   /* why something went unrecorded, or NULL; the reader's caller frees it */
};

bool outcome_write(const char *folder, const struct outcome *outcome);
bool outcome_read(const char *folder, struct outcome *outcome);

#endif
