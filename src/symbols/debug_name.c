#include "symbols/debug_name.h"

#include <dwarf.h>
#include <string.h>

#include "base/alloc.h"
#include "symbols/cxx_name.h"
#include "symbols/debug_die.h"
#include "symbols/symbol_name.h"

enum { MOST_QUALIFIERS = 64 }; /* a corrupt file may nest in circles */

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
    bool made_up = (strchr(name, '.') && !strchr(name, '<')) || strcmp(name, "_QQmain") == 0;
    return made_up ? symbol_name_readable(name, FORTRAN_UNKNOWN) : alloc_text(name);
}

static char *qualified_name(struct debug_functions *functions, Dwarf_Die die)
{
    char *name = unqualified_name(&die);
    for (int depth = 0; depth < MOST_QUALIFIERS; depth++) {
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
    return NULL;
}

static char *cxx_name(struct debug_functions *functions, Dwarf_Die *origin, Dwarf_Die *copy)
{
    const char *linkage_name = debug_die_linkage_name(origin);
    char *name = linkage_name ? symbol_name_readable(linkage_name, FORTRAN_UNKNOWN)
                              : local_cxx_name(functions, origin, copy);
    if (name && strncmp(name, "_Z", 2) != 0) /* the demangler refuses very long names */
        return name;
    free(name);
    name = qualified_name(functions, *origin);
    cxx_name_respell(name);
    return name;
}

static char *fortran_name(struct debug_functions *functions, Dwarf_Die *origin)
{
    /* These linkage names have the right module even where the entry is not nested in it. */
    const char *linkage_name = debug_die_linkage_name(origin);
    if (linkage_name && (strstr(linkage_name, "_MOD_") || strncmp(linkage_name, "_QM", 3) == 0))
        return symbol_name_readable(linkage_name, FORTRAN_GNU);
    return qualified_name(functions, *origin);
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

char *debug_name_of(struct debug_functions *functions, Dwarf_Die *origin, Dwarf_Die *copy)
{
    const char *linkage_name = debug_die_linkage_name(origin);
    if (!debug_die_name(origin))
        return linkage_name ? symbol_name_readable(linkage_name, FORTRAN_UNKNOWN) : NULL;
    enum language language = debug_die_language(origin);
    if (language == LANGUAGE_UNKNOWN) /* in a unit that dwz shares between others */
        language = debug_die_language(copy);
    if (language == LANGUAGE_ASSEMBLY) /* has an entry for every alias; the symbols know better */
        return NULL;
    if (language == LANGUAGE_FORTRAN)
        return fortran_name(functions, origin);
    if (language == LANGUAGE_CXX || (linkage_name && strncmp(linkage_name, "_Z", 2) == 0))
        return cxx_name(functions, origin, copy);
    return c_name(functions, origin, copy);
}
