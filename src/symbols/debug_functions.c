/* NOLINTBEGIN(misc-no-recursion): names hold their scopes' names, to at most DEEPEST_SCOPE */
#include "symbols/debug_functions.h"

#include <dwarf.h>
#include <string.h>

#include "base/alloc.h"
#include "symbols/cxx_name.h"
#include "symbols/debug_die.h"
#include "symbols/openmp_body.h"
#include "symbols/symbol_name.h"

enum { DEEPEST_SCOPE = 64 };

static bool is_lambda(Dwarf_Die *type)
{
    Dwarf_Die member;
    for (int status = dwarf_child(type, &member); status == 0;
         status = dwarf_siblingof(&member, &member)) {
        const char *name = debug_die_name(&member);
        if (name && strncmp(name, "operator()", 10) == 0)
            return dwarf_hasattr(&member, DW_AT_artificial);
    }
    return false;
}

static char *unqualified_name(Dwarf_Die *die)
{
    const char *name = debug_die_name(die);
    int tag = dwarf_tag(die);
    if (!name && tag == DW_TAG_namespace)
        return alloc_text("(anonymous namespace)");
    if (!name && is_lambda(die)) /* DWARF lacks the number that the mangled name would have */
        return alloc_format("{lambda at line %u}", debug_die_number(die, DW_AT_decl_line));
    if (!name)
        return alloc_text("{unnamed type}");
    if (tag == DW_TAG_module) /* gfortran writes module.submodule */
        return alloc_format("%.*s", (int)strcspn(name, "."), name);
    /* Only the names that compilers make up, such as f.constprop.0, need tidying. */
    return strchr(name, '.') && !strchr(name, '<') ? symbol_name_readable(name, FORTRAN_UNKNOWN)
                                                   : alloc_text(name);
}

static char *qualified_name(struct debug_functions *functions, Dwarf_Die die)
{
    char *name = unqualified_name(&die);
    for (int depth = 0; depth < DEEPEST_SCOPE; depth++) {
        Dwarf_Die declaration = debug_die_follow(die, DW_AT_specification);
        if (!debug_units_parent(functions->units, &declaration, &die))
            break;
        int tag = dwarf_tag(&die);
        bool in_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        const char *host = in_function ? debug_functions_describe(functions, die).name : NULL;
        char *scope = host ? alloc_text(host) : unqualified_name(&die), *inner = name;
        name = alloc_format("%s::%s", scope, inner);
        free(scope);
        free(inner);
        if (in_function)
            break;
    }
    return name;
}

/* GCC's link-time optimiser spreads the copies of a function over units of its own making. */
static void index_link_time_units(struct debug_functions *functions, Dwarf *dwarf)
{
    Dwarf_Die root;
    functions->indexed_link_time_units = true;
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &root, NULL) == 0;) {
        const char *name = root.addr ? debug_die_name(&root) : NULL;
        if (name && strcmp(name, "<artificial>") == 0)
            debug_units_get(functions->units, cu);
    }
}

/* The symbol of a copy that is not inlined, or NULL. */
static const char *symbol_of(struct debug_functions *functions, Dwarf_Die *origin, Dwarf_Die *copy)
{
    uint64_t address = debug_units_address_of(functions->units, origin);
    if (!address && origin->cu != copy->cu && !functions->indexed_link_time_units) {
        index_link_time_units(functions, dwarf_cu_getdwarf(copy->cu));
        address = debug_units_address_of(functions->units, origin);
    }
    const struct symbol *symbol = address ? symbol_table_find(functions->symbols, address) : NULL;
    return symbol ? symbol->name : NULL;
}

/* GCC gives no linkage name to a function that is local to its unit. Its symbol, if it has one,
 * gives the same name as without debug information, unless it was merged with an identical one. */
static char *local_cxx_name(struct debug_functions *functions, Dwarf_Die *origin, Dwarf_Die *copy)
{
    const char *symbol = symbol_of(functions, origin, copy), *own = debug_die_name(origin);
    char *name = symbol ? symbol_name_readable(symbol, FORTRAN_UNKNOWN) : NULL;
    if (name && memmem(name, strlen(name), own, strcspn(own, "<.")))
        return name;
    free(name);
    name = qualified_name(functions, *origin);
    cxx_name_respell(name);
    return name;
}

static char *c_name(struct debug_functions *functions, Dwarf_Die *origin, Dwarf_Die *copy)
{
    const char *name = debug_die_name(origin), *linkage_name = debug_die_linkage_name(origin);
    if (linkage_name && symbol_name_obscurity(linkage_name) <= symbol_name_obscurity(name))
        name = linkage_name;
    const char *alias = symbol_name_obscurity(name) ? symbol_of(functions, origin, copy) : NULL;
    if (alias && symbol_name_obscurity(alias) <= symbol_name_obscurity(name))
        name = alias;
    return symbol_name_readable(name, FORTRAN_UNKNOWN);
}

static char *function_name(struct debug_functions *functions, Dwarf_Die *origin, Dwarf_Die *copy)
{
    const char *linkage_name = debug_die_linkage_name(origin);
    if (!debug_die_name(origin))
        return linkage_name ? symbol_name_readable(linkage_name, FORTRAN_UNKNOWN) : NULL;
    enum language language = debug_die_language(origin);
    if (language == LANGUAGE_UNKNOWN) /* in a unit that dwz shares between others */
        language = debug_die_language(copy);
    if (language == LANGUAGE_ASSEMBLY) /* has an entry for every alias; the symbols know better */
        return NULL;
    if (language == LANGUAGE_FORTRAN) {
        /* These linkage names have the right module even where the entry is not nested in it. */
        bool has_module =
            linkage_name && (strstr(linkage_name, "_MOD_") || strncmp(linkage_name, "_QM", 3) == 0);
        return has_module ? symbol_name_readable(linkage_name, FORTRAN_GNU)
                          : qualified_name(functions, *origin);
    }
    if (linkage_name && strncmp(linkage_name, "_Z", 2) == 0)
        return symbol_name_readable(linkage_name, FORTRAN_UNKNOWN);
    return language == LANGUAGE_CXX && !linkage_name ? local_cxx_name(functions, origin, copy)
                                                     : c_name(functions, origin, copy);
}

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
        function.name = keep_name(functions, function_name(functions, origin, copy));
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
/* NOLINTEND(misc-no-recursion) */
