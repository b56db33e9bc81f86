#include "merge/name_patterns.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"

/* A comma between angle brackets belongs to a template's arguments. */
static size_t pattern_length(const char *list)
{
    size_t length = 0;
    for (int depth = 0; list[length] && (list[length] != ',' || depth); length++) {
        bool opens = list[length] == '<' && strchr(list + length, '>') &&
                     !memmem(list, length, "operator", strlen("operator"));
        depth += opens - (list[length] == '>' && depth);
    }
    return length;
}

static void add_list(name_patterns *patterns, const char *list, bool excludes)
{
    while (*(list += strspn(list, ", \t\r"))) {
        size_t length = pattern_length(list);
        while (strchr(" \t\r", list[length - 1]))
            length--;
        ARRAY_PUSH(patterns, (struct name_pattern){.text = alloc_format("%.*s", (int)length, list),
                                                   .excludes = excludes});
        list += length;
    }
}

name_patterns name_patterns_of(const struct image *image)
{
    name_patterns patterns = {0};
    if (!image->slots.count)
        return patterns;
    const struct image_stream *stream = &image->slots.items[0].streams[STREAM_COMMAND];
    for (size_t i = 0, at = 0; i < PATTERN_LIST_COUNT && at < stream->count; i++) {
        const char *list = (const char *)stream->items + at;
        if (!memchr(list, '\0', stream->count - at))
            break;
        add_list(&patterns, list, i == PATTERNS_EXCLUDE);
        at += strlen(list) + 1;
    }
    return patterns;
}

/* A name such as operator[] is no pattern for itself. */
bool name_patterns_admit(name_patterns *patterns, const char *name)
{
    bool has_includes = false, included = false, excluded = false;
    ARRAY_EACH (pattern, patterns) {
        bool matches = !strcmp(pattern->text, name) || !fnmatch(pattern->text, name, 0);
        pattern->has_matched |= matches;
        has_includes |= !pattern->excludes;
        included |= matches && !pattern->excludes;
        excluded |= matches && pattern->excludes;
    }
    return (included || !has_includes) && !excluded;
}

void name_patterns_finish(name_patterns *patterns, const struct translation *any_thread)
{
    ARRAY_EACH (pattern, patterns) {
        char *option =
            alloc_format("--%s %s", pattern->excludes ? "exclude" : "include", pattern->text);
        translation_add_cost(
            any_thread, contexts_call(any_thread->contexts, ROOT_CONTEXT, option),
            pattern->has_matched ? METRIC_PATTERN_MATCHED : METRIC_PATTERN_UNMATCHED, 1);
        free(option);
        free(pattern->text);
    }
    free(patterns->items);
}
