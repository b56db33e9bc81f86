/* Last stacks as lists of named frames, innermost first. */
#ifndef HOOKLINE_ENDINGS_STACKS_H
#define HOOKLINE_ENDINGS_STACKS_H

#include "endings/ending.h"

/* `modules` is the owner whose module numbers the stack uses. */
json_t *stack_name(struct ending_reader *reader, const struct image *image,
                   const struct image_owner *modules, const struct last_stack *stack);

/* Leaves what a user needs: their own code, and the one function through which it entered libc, MPI
 * or a runtime. After a fault, the frames inside that function stay too. Returns a new list. */
json_t *stack_trim(const json_t *frames, bool keep_inner);

/* Adds the text of the line to the innermost frame of the user's that has one. */
void stack_add_source(struct ending_reader *reader, json_t *frames);

#endif
