#include "symbols/cxx_name.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "base/alloc.h"
#include "base/array.h"

/* libstdc++ exports it with C linkage, but declares it only in a C++ header. */
char *demangle(const char *mangled, char *buffer, size_t *bytes,
               int *status) __asm__("__cxa_demangle");

enum { LONGEST_NAME_BYTES = 4096 }; /* bounds the quadratic search below */

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* A mangled function is its name followed by its return and parameter types, and the name alone is
 * valid too. So the shortest prefix that demangles gives the name, which spares us from finding it
 * in a text like `void (*f<g>(int))(char)`. Only template arguments (I...E) and ABI tags (B) can
 * continue a name that is already valid. */
static char *demangle_name_part(char *symbol)
{
    bool ends_with_e = symbol[2] == 'N' || symbol[2] == 'Z';
    size_t length = strnlen(symbol, LONGEST_NAME_BYTES);
    for (size_t cut = 3; cut <= length; cut++) {
        if (ends_with_e && symbol[cut - 1] != 'E')
            continue;
        char next = symbol[cut];
        symbol[cut] = '\0';
        char *name = demangle(symbol, NULL, NULL, NULL);
        symbol[cut] = next;
        if (name && next != 'I' && next != 'B')
            return name;
        ends_with_e |= name && next == 'I';
        free(name);
    }
    return NULL;
}

static const char *skip_qualifiers(const char *text)
{
    static const char *const qualifiers[] = {" const", " volatile", " restrict", " &&", " &"};
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        if (starts_with(text, qualifiers[i]))
            text += strlen(qualifiers[i]);
    return text;
}

static const char *skip_parentheses(const char *text)
{
    size_t depth = 0;
    do {
        depth += *text == '(';
        depth -= *text == ')';
    } while (*++text && depth);
    return text;
}

/* Returns the end of the unwanted part that starts at `text`, or `text` if there is none. */
static const char *skip_unwanted(const char *text)
{
    if (starts_with(text, "[abi:") && strchr(text, ']'))
        return strchr(text, ']') + 1;
    if (*text == ' ' && !*skip_qualifiers(text))
        return skip_qualifiers(text);
    if (*text == '(' && !starts_with(text, "(anonymous namespace)")) {
        /* The parameters of a function that holds a lambda or a local class. */
        const char *end = skip_qualifiers(skip_parentheses(text));
        if (starts_with(end, "::"))
            return end;
    }
    return text;
}

char *cxx_name_demangle(const char *symbol)
{
    /* Vector variants such as _ZGVdN4v_sin are not C++, yet their start demangles. */
    if (!starts_with(symbol, "_Z") || starts_with(symbol, "_ZGV"))
        return NULL;
    char *copy = alloc_text(symbol), *name = demangle_name_part(copy), *out = name;
    free(copy);
    if (!name)
        return NULL;
    for (const char *in = name; *in;) {
        const char *wanted = skip_unwanted(in);
        if (wanted == in)
            *out++ = *in++;
        else
            in = wanted;
    }
    *out = '\0';
    return name;
}

char *cxx_name_without_arguments(const char *name)
{
    char *result = alloc_text(name), *out = result;
    size_t depth = 0;
    for (; *name; name++) {
        depth -= *name == '>' && depth;
        if (!depth)
            *out++ = *name;
        depth += *name == '<';
    }
    *out = '\0';
    return result;
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

void cxx_name_respell(char *name)
{
    /* No replacement is longer than what it replaces. */
    static const char *const spellings[][2] = {{"long long unsigned int", "unsigned long long"},
                                               {"long unsigned int", "unsigned long"},
                                               {"short unsigned int", "unsigned short"},
                                               {"long int", "long"},
                                               {"short int", "short"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        size_t old_bytes = strlen(spellings[i][0]), new_bytes = strlen(spellings[i][1]);
        for (char *at = name; (at = strstr(at, spellings[i][0])); at++) {
            if (is_word_character(at[old_bytes]) || (at > name && is_word_character(at[-1])))
                continue;
            memcpy(at, spellings[i][1], new_bytes);
            memmove(at + new_bytes, at + old_bytes, strlen(at + old_bytes) + 1);
        }
    }
}

char *cxx_name_demangle_type(const char *name)
{
    int status;
    return demangle(name, NULL, NULL, &status);
}
