/* A signal to the process group or to the whole job reaches the command by itself, and must not be
 * passed on as well: a second SIGTERM makes many programs skip their clean-up. The witness is a
 * bystander in our group that tells which signals it got too. */
#ifndef HOOKLINE_RUN_WITNESS_H
#define HOOKLINE_RUN_WITNESS_H

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t pid;
    int socket;
};

/* The signals in question must be blocked. A witness that could not start has got none. */
struct witness witness_start(void);
bool witness_got(struct witness witness, int number);
void witness_stop(struct witness witness);

#endif
