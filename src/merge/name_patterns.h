/* The patterns of --include and --exclude that an image was recorded with. */
#ifndef HOOKLINE_MERGE_NAME_PATTERNS_H
#define HOOKLINE_MERGE_NAME_PATTERNS_H

#include "merge/translation.h"

struct name_pattern {
    char *text;
    bool excludes, has_matched;
};

typedef ARRAY(struct name_pattern) name_patterns;

/* name_patterns_finish must follow. */
name_patterns name_patterns_of(const struct image *image);

bool name_patterns_admit(name_patterns *patterns, const char *name);

/* Stores which have matched, and frees them. */
void name_patterns_finish(name_patterns *patterns, const struct translation *any_thread);

#endif
