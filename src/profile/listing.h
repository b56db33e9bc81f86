/* The source lines and the machine code that a profile keeps. */
#ifndef HOOKLINE_PROFILE_LISTING_H
#define HOOKLINE_PROFILE_LISTING_H

#include "profile/profile.h"

struct kept_line {
    uint32_t offset, line;
    const char *file; /* NULL where the line is not known */
};

struct kept_code {
    char *function;
    uint32_t module, machine;
    uint64_t start;
    uint8_t *bytes;
    size_t length;
    ARRAY(struct kept_line) lines; /* each holds until the next */
};

struct listing {
    const char *absence; /* why nothing is kept, as a sentence; or NULL */
    /* By path: `state` (kept, changed, missing or over-bound), and `lines`, texts by number. */
    json_t *sources;
    ARRAY(char *) paths;
    ARRAY(struct kept_code) code;
};

/* What is damaged is left out. listing_free must follow. */
struct listing listing_read(const struct profile *profile);
void listing_free(struct listing *listing);

/* Sets `file`, `line`, `text` and `source`, which says why a text is null or doubtful. */
void listing_describe_line(const struct listing *listing, json_t *row, const char *file,
                           uint32_t line);

#endif
