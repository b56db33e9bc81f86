#include "views/function_match.h"

#include <string.h>
#include <strings.h>

#include "base/alloc.h"

enum closeness { NO_MATCH, PART, UNQUALIFIED, EXACT };

static enum closeness closeness_of(const char *candidate, const char *name)
{
    if (strcmp(candidate, name) == 0)
        return EXACT;
    size_t length = strlen(candidate), wanted = strlen(name);
    if (length >= wanted && strcasecmp(candidate + length - wanted, name) == 0 &&
        (length == wanted || candidate[length - wanted - 1] == ':'))
        return UNQUALIFIED;
    return strcasestr(candidate, name) ? PART : NO_MATCH;
}

bool *function_match(const struct profile *profile, const char *name)
{
    /* A region often has the name of its routine, and must not hide it. */
    enum closeness best[2] = {NO_MATCH, NO_MATCH};
    ARRAY_EACH (function, &profile->functions) {
        enum closeness closeness = closeness_of(function->name, name);
        bool region = function->kind == FUNCTION_REGION;
        best[region] = closeness > best[region] ? closeness : best[region];
    }
    if (best[0] == NO_MATCH && best[1] == NO_MATCH)
        return NULL;
    bool *matches = alloc_zeroed(profile->functions.count, sizeof *matches);
    ARRAY_EACH (function, &profile->functions) {
        enum closeness closeness = closeness_of(function->name, name);
        matches[function - profile->functions.items] =
            closeness != NO_MATCH && closeness == best[function->kind == FUNCTION_REGION];
    }
    return matches;
}
