/* Saying why nothing will run, without a line from every rank of a large job. Each function frees
 * `problem`, and returns `status`. */
#ifndef HOOKLINE_RUN_REFUSAL_H
#define HOOKLINE_RUN_REFUSAL_H

/* For a mistake that all ranks share. */
int refuse_once(char *problem, int status);

/* For a problem that only some nodes or ranks may have. */
int refuse_once_a_node(char *problem, int status);

#endif
