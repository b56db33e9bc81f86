#include "symbols/debug_functions.h"

#include <dwarf.h>

#include "symbols/cxx_name.h"
#include "symbols/debug_die.h"
#include "symbols/debug_name.h"
#include "symbols/openmp_body.h"

enum { DEEPEST_SCOPE = 64 }; /* bounds the recursion through hosts in a corrupt file */

/* Takes over `name`, which may be NULL. */
static const char *keep_name(struct debug_functions *functions, char *name)
{
    if (!name)
        return NULL;
    uint32_t number = text_number(&functions->names, name);
    free(name);
    return functions->names.texts.items[number];
}

static void locate(struct debug_functions *functions, Dwarf_Die *origin,
                   struct debug_function *function)
{
    /* GCC records where a lambda is only with its type. */
    Dwarf_Die place = *origin, declaration = debug_die_follow(*origin, DW_AT_specification), type;
    if (!debug_die_number(origin, DW_AT_decl_line) &&
        debug_units_parent(functions->units, &declaration, &type))
        place = type;
    Dwarf_Attribute file;
    function->file = source_files_of_attribute(
        functions->files, dwarf_attr_integrate(&place, DW_AT_decl_file, &file));
    function->line = debug_die_number(&place, DW_AT_decl_line);
}

static struct debug_function describe_origin(struct debug_functions *functions, Dwarf_Die *origin,
                                             Dwarf_Die *copy)
{
    struct debug_function function = {0};
    Dwarf_Die host;
    enum openmp_host kind = openmp_body_host(functions->units, functions->files, origin, &host);
    if (kind == OPENMP_NO_HOST) {
        function.name = keep_name(functions, debug_name_of(functions, origin, copy));
        locate(functions, origin, &function);
        return function;
    }
    function = debug_functions_describe(functions, host);
    function.outlined = true;
    if (kind == OPENMP_HOST_TEMPLATE && function.name)
        function.name = keep_name(functions, cxx_name_without_arguments(function.name));
    return function;
}

struct debug_function debug_functions_describe(struct debug_functions *functions, Dwarf_Die die)
{
    Dwarf_Die origin = debug_die_follow(die, DW_AT_abstract_origin);
    size_t number = pair_number(&functions->origins, (uintptr_t)origin.addr, 0);
    if (number == functions->known.count) {
        ARRAY_EXTEND(&functions->known, number + 1); /* first, so that a circle ends here */
        if (++functions->depth < DEEPEST_SCOPE) {
            struct debug_function function = describe_origin(functions, &origin, &die);
            functions->known.items[number] = function;
        }
        functions->depth--;
    }
    return functions->known.items[number];
}

void debug_functions_free(struct debug_functions *functions)
{
    pair_numbering_free(&functions->origins);
    text_numbering_free(&functions->names);
    free(functions->known.items);
}
