/* The diagnosis of a running job, from its records. */
#ifndef HOOKLINE_LIVE_CAST_HANG_H
#define HOOKLINE_LIVE_CAST_HANG_H

#include "hangs/diagnosis.h"
#include "merge/cast.h"

/* As diagnosis_make. A process that `is_alone` is rank 0 of 1, whatever its launcher says. */
json_t *cast_hang(const struct cast *cast, struct ending_reader *reader, bool is_alone,
                  enum diagnosis_occasion occasion);

#endif
