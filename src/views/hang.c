#include "views/hang.h"

void hang_print(struct page *page, const json_t *hang, const char *prefix, size_t group_limit)
{
    if (!row_text(hang, "text"))
        return;
    page_say(page, STYLE_WARNING, "%s%s", prefix, row_text(hang, "text"));
    const json_t *groups = json_object_get(hang, "groups");
    size_t count = json_array_size(groups);
    for (size_t i = 0; i < count && i < group_limit; i++)
        if (row_text(json_array_get(groups, i), "text"))
            page_say(page, STYLE_PLAIN, "  %s", row_text(json_array_get(groups, i), "text"));
    if (count > group_limit)
        page_say(page, STYLE_FAINT, "  ... and others, in %zu more place%s.", count - group_limit,
                 plural(count - group_limit));
}
