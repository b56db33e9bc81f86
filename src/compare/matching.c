/* Names that stay the same across builds. The merge has already cut the suffixes of clones. */
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "compare/study.h"

static bool is_program(const struct profile *profile, const char *path)
{
    return profile->processes.count &&
           strcmp(file_base_name(path), profile->processes.items[0].program) == 0;
}

void matching_note_builds(struct study *study, enum side side, const struct profile *profile)
{
    ARRAY_EACH (module, &profile->modules) {
        if (!module->path || module->role == ROLE_HOOKLINE)
            continue;
        const char *name = file_base_name(module->path);
        const char *earlier = row_text(study->builds[side], name);
        bool differs = earlier && strcmp(earlier, module->build_id) != 0;
        json_object_set_new_nocheck(study->builds[side], name,
                                    json_string(differs ? "" : module->build_id));
    }
    ARRAY_EACH (function, &profile->functions)
        if (function->module != NONE && profile->modules.items[function->module].role != ROLE_USER)
            json_object_set_new_nocheck(study->borrowed, function->name, json_true());
}

/* A library that only one side has is known by its addresses, since nothing could be mistaken. */
static bool keeps_addresses(const struct study *study, const struct profile *profile,
                            const char *path)
{
    const char *base = row_text(study->builds[BASE], file_base_name(path));
    const char *new = row_text(study->builds[NEW], file_base_name(path));
    if (!base || !new)
        return !is_program(profile, path) && (base ? *base : new &&*new);
    return *base && strcmp(base, new) == 0;
}

/* An edit moves lambdas to other lines, and renumbers Clang's OpenMP bodies. */
static char *without_numbers(const char *name)
{
    static const char *const marks[] = {" at line ", ".omp_outlined..", ".omp_outlined._debug__."};
    char *plain = alloc_text(name);
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        for (char *mark; (mark = strstr(plain, marks[i]));) {
            const char *rest = mark + strlen(marks[i]);
            rest += strspn(rest, "0123456789");
            memmove(mark + (*mark == '.' ? strlen(".omp_outlined.") : 0), rest, strlen(rest) + 1);
        }
    return plain;
}

char *matching_name(const struct study *study, const struct profile *profile,
                    const struct profile_function *function)
{
    const char *path =
        function->module == NONE ? NULL : profile->modules.items[function->module].path;
    if (!path || keeps_addresses(study, profile, path))
        return alloc_text(function->name);
    if (function->kind != FUNCTION_UNNAMED)
        return without_numbers(function->name);
    return alloc_format("(unnamed code in %s)",
                        is_program(profile, path) ? "the program" : file_base_name(path));
}
