#include "instrument/styles.h"

#include <string.h>

#include "instrument/source.h"
#include "instrument/syntax.h"

enum { NAME_PIECE = 36 };

static const struct style styles[] = {
    {.name = "hookline",
     .use = "use hookline, only: hookline_begin, " MAY_BREAK "hookline_end",
     .begin = "call hookline_begin(" MAY_BREAK "@)",
     .end = "call hookline_end(" MAY_BREAK "@)",
     .reserved = "hookline hookline_begin hookline_end"},
    {.name = "drhook",
     .use = "USE YOMHOOK, ONLY: LHOOK, DR_HOOK, " MAY_BREAK "JPHOOK",
     .declaration = "REAL(KIND=JPHOOK) :: ZHOOK_HANDLE",
     .begin = "IF (LHOOK) CALL DR_HOOK(" MAY_BREAK "@," MAY_BREAK "0,ZHOOK_HANDLE)",
     .end = "IF (LHOOK) CALL DR_HOOK(" MAY_BREAK "@," MAY_BREAK "1,ZHOOK_HANDLE)",
     .reserved = "yomhook lhook dr_hook jphook zhook_handle"},
    {.name = "oft",
     .begin = "DEBUG_STACK_PUSH",
     .end = "DEBUG_STACK_POP",
     .include = "hookline_oft.h",
     .reserved = ""},
};

const struct style *const default_style = styles;

const struct style *style_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(styles); i++)
        if (strcmp(styles[i].name, name) == 0)
            return &styles[i];
    return NULL;
}

char *style_hook(const char *pattern, const char *name)
{
    byte_array hook = {0};
    const char *place = strchrnul(pattern, '@');
    source_append(&hook, pattern, (size_t)(place - pattern));
    /* In pieces, since a string that is continued leaves no room for a comment. */
    while (*place && *name) {
        size_t length = strnlen(name, NAME_PIECE);
        source_append_text(&hook, "'");
        source_append(&hook, name, length);
        name += length;
        source_append_text(&hook, *name ? "'//" MAY_BREAK : "'");
    }
    source_append_text(&hook, place + (*place != '\0'));
    return hook.items;
}

static struct phrase next_argument(const char **at, const char *keyword)
{
    const char *value = syntax_after(*at, keyword), *end = syntax_find(*at, ",");
    value = value ? value : *at;
    *at = end + (*end == ',');
    return (struct phrase){value, (size_t)(end - value)};
}

bool style_read_hook(const char *text, struct hook *hook)
{
    const char *action = syntax_action(text), *at;
    *hook = (struct hook){.name = {"", 0}, .key = {"", 0}};
    if ((at = syntax_after_any(action, "callhookline_begin( callhookline_end("))) {
        hook->is_begin = syntax_after(action, "callhookline_begin(");
        hook->key = hook->name = next_argument(&at, "name=");
        return true;
    }
    if ((at = syntax_after(action, "calldr_hook("))) {
        hook->name = next_argument(&at, "cdname=");
        char direction = *next_argument(&at, "kswitch=").text;
        hook->is_begin = direction == '0';
        hook->key = next_argument(&at, "pkey=");
        return direction == '0' || direction == '1';
    }
    hook->is_begin = strcmp(action, "debug_stack_push") == 0;
    return hook->is_begin || strcmp(action, "debug_stack_pop") == 0;
}
