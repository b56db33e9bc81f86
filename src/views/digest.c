#include "views/digest.h"

#include <string.h>

#include "base/alloc.h"
#include "views/call_counts.h"
#include "views/findings.h"
#include "views/notes.h"
#include "views/overall.h"

static json_t *overall_lines(const struct report *report)
{
    char *text;
    size_t length;
    struct page page = {.out = alloc_checked(open_memstream(&text, &length))};
    overall_print(&page, report);
    fclose(page.out);
    json_t *lines = json_array();
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (*line)
            json_array_append_new(lines, json_from_text(line));
    free(text);
    return lines;
}

json_t *digest_make(const struct report *report)
{
    return json_pack("{so so so s[b]}", DIGEST_FINDINGS, findings_gather(report), DIGEST_NOTES,
                     notes_from_costs(report), DIGEST_OVERALL, overall_lines(report),
                     DIGEST_REPLACES_GMON, call_counts_replace_gmon(report));
}

/* A damaged part must not give a row without its name or text. */
static bool is_sound(const json_t *part, const char *name)
{
    bool is_told = !strcmp(name, DIGEST_FINDINGS) || !strcmp(name, DIGEST_NOTES);
    bool is_named = !strcmp(name, DIGEST_TOP_FUNCTIONS) || !strcmp(name, DIGEST_REGIONS);
    JSON_EACH (item, part)
        if (is_told    ? !row_text(item, "kind") || !row_text(item, "text")
            : is_named ? !row_text(item, "name")
                       : !json_is_string(item) && !json_is_boolean(item))
            return false;
    return json_is_array(part);
}

json_t *digest_part(const struct report *report, const char *name)
{
    const json_t *part = json_object_get(report->profile->digest, name);
    return !report->functions && selection_is_whole(&report->selection) && is_sound(part, name)
               ? json_deep_copy(part)
               : NULL;
}
