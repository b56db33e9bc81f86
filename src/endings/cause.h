/* Says in plain words why a process ended, and what to try. */
#ifndef HOOKLINE_ENDINGS_CAUSE_H
#define HOOKLINE_ENDINGS_CAUSE_H

#include "base/json.h"
#include "endings/facts.h"

/* Sets `cause`, `label`, `text` and `advice`. `frames` is the whole named stack, with the frames of
 * runtimes that tell an ERROR STOP from an exit. */
void cause_explain(json_t *ending, const struct facts *facts, const json_t *frames);

/* Whether `cause_explain` reads the `source` of the user's innermost frame. */
bool cause_needs_source(const json_t *frames);

/* The caller frees `text` and `advice`; the latter may be NULL. */
struct verdict {
    const char *cause;
    char *text, *advice;
};

/* signal_cause.c */
struct verdict cause_of_signal(const struct facts *facts, const json_t *frames);

/* Such as "SIGTERM". The text lasts until the next call. */
const char *cause_signal_name(int signal);

/* Whether the key of some frame matches the pattern, which is as for fnmatch with FNM_EXTMATCH. */
bool cause_frames_have(const json_t *frames, const char *key, const char *pattern);

#endif
