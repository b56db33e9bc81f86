/* Clang may start a region by a tail call. The return address that OMPT gives is then in the wrong
 * function, and only the region's body tells the right one. */
#ifndef HOOKLINE_RUNTIME_TAIL_FORKS_H
#define HOOKLINE_RUNTIME_TAIL_FORKS_H

/* The body of the region that this thread is starting, if that is by a tail call; otherwise NULL.
 */
extern _Thread_local const void *tail_fork_body;

#endif
