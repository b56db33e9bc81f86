#include "symbols/fortran_name.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"

/* Compilers fold names to lower case, which frees the capitals for their own marks. */
static size_t identifier_length(const char *text)
{
    return strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_$");
}

/* __module_MOD_routine or __module.submodule_MOD_routine */
static char *demangle_gnu(const char *symbol)
{
    const char *mark = strstr(symbol, "_MOD_");
    if (strncmp(symbol, "__", 2) != 0 || !islower((unsigned char)symbol[2]) || !mark || !mark[5])
        return NULL;
    const char *module = symbol + 2, *dot = memchr(module, '.', (size_t)(mark - module));
    return alloc_format("%.*s::%s", (int)((dot ? dot : mark) - module), module, mark + 5);
}

/* _Q, then names that are tagged M (module), S (submodule), F (host) and, last, P (procedure). */
static char *demangle_flang(const char *symbol)
{
    static const char main_program[] = "MAIN__";
    if (strcmp(symbol, "_QQmain") == 0)
        return alloc_text(main_program);
    if (strncmp(symbol, "_Q", 2) != 0)
        return NULL;
    char *name = alloc_zeroed(strlen(symbol) + sizeof main_program, 2), *out = name;
    if (strncmp(symbol, "_QFP", 4) == 0) /* a host without a name */
        out = stpcpy(out, main_program);
    for (const char *tag = symbol + 2; *tag && strchr("MSFP", *tag);) {
        size_t length = identifier_length(tag + 1);
        if (*tag != 'S' && length)
            out = mempcpy(out == name ? out : stpcpy(out, "::"), tag + 1, length);
        if (*tag == 'P' && length && !tag[1 + length])
            return name;
        tag += 1 + length;
    }
    free(name);
    return NULL;
}

/* Takes over `name`. A mark that occurs twice, as in module_mp_wsm6_mp_run, is left alone: either
 * could be the compiler's. */
static char *split_at_mark(char *name, const char *mark)
{
    const char *at = strstr(name, mark);
    if (!at || strstr(at + 1, mark) || !at[strlen(mark)])
        return name;
    char *split = alloc_format("%.*s::%s", (int)(at - name), name, at + strlen(mark));
    free(name);
    return split;
}

static bool has_trailing_underscore_form(const char *symbol)
{
    size_t length = strlen(symbol), plain = identifier_length(symbol);
    if (plain > 0 && strncmp(symbol + plain - 1, "_IP_", 4) == 0)
        plain += 2 + identifier_length(symbol + plain + 2);
    return plain == length && islower((unsigned char)*symbol) && symbol[length - 1] == '_' &&
           symbol[length - 2] != '_';
}

/* routine_, and Intel's module_mp_routine_ and host_IP_routine_. Intel's runtime is often linked
 * statically, so its marks count without a hint. */
static char *demangle_underscored(const char *symbol, enum fortran_hint hint)
{
    if (!has_trailing_underscore_form(symbol))
        return NULL;
    char *name = alloc_format("%.*s", (int)strlen(symbol) - 1, symbol);
    if (hint != FORTRAN_GNU)
        name = split_at_mark(split_at_mark(name, "_mp_"), "_IP_");
    if (hint != FORTRAN_UNKNOWN || strchr(name, ':'))
        return name;
    free(name);
    return NULL;
}

char *fortran_name_demangle(const char *symbol, enum fortran_hint hint)
{
    char *name = demangle_gnu(symbol);
    if (!name)
        name = demangle_flang(symbol);
    return name ? name : demangle_underscored(symbol, hint);
}
