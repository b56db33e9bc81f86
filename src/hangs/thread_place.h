/* The call that a thread is in, and the line of the user's that made it. */
#ifndef HOOKLINE_HANGS_THREAD_PLACE_H
#define HOOKLINE_HANGS_THREAD_PLACE_H

#include "endings/ending.h"
#include "hangs/posture.h"

/* Gives `call`, `function`, `file` and `line`, any of which may be null. A helper is a thread that
 * was seen in libraries alone. A wait that the stack disproves is taken out of the posture. */
json_t *thread_place(struct ending_reader *reader, const struct image *image, uint32_t slot,
                     struct posture *posture, bool *is_helper);

#endif
