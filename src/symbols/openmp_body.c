#include "symbols/openmp_body.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/debug_die.h"

static const char *any_name(Dwarf_Die *function)
{
    const char *name = debug_die_linkage_name(function);
    if (!name)
        name = debug_die_name(function);
    return name ? name : "";
}

static const char *file_of(struct source_files *files, Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *file = source_files_of_attribute(
        files, dwarf_attr_integrate(function, DW_AT_decl_file, &attribute));
    return file ? file : "";
}

/* GCC nests the body's entry in its host's. */
static enum openmp_host host_by_nesting(struct debug_units *units, Dwarf_Die *body, Dwarf_Die *host)
{
    return debug_units_parent(units, body, host) && dwarf_tag(host) == DW_TAG_subprogram
               ? OPENMP_HOST
               : OPENMP_NO_HOST;
}

/* Lambdas and members of local classes (_ZZ) may have ended before the construct, unlike the
 * function around them. */
static bool may_be_host(Dwarf_Die *function)
{
    if (dwarf_hasattr(function, DW_AT_declaration) ||
        dwarf_hasattr(function, DW_AT_abstract_origin) ||
        dwarf_hasattr_integrate(function, DW_AT_artificial))
        return false;
    const char *name = any_name(function);
    return *name && !strchr(name, '.') && strncmp(name, "_ZZ", 3) != 0;
}

/* Clang records only the construct's line. Its host is the last function to start before it, unless
 * the body's name starts with its host's, as it does in newer versions. */
static enum openmp_host host_by_line(struct debug_units *units, struct source_files *files,
                                     Dwarf_Die *body, Dwarf_Die *host)
{
    const struct debug_unit *unit = debug_units_get(units, body->cu);
    const char *file = file_of(files, body), *name = any_name(body);
    size_t host_length = strcspn(name, ".");
    uint32_t body_line = debug_die_number(body, DW_AT_decl_line), host_line = 0;
    enum openmp_host found = OPENMP_NO_HOST;
    for (size_t i = 0; i < unit->scopes.count; i++) {
        const struct scope *scope = &unit->scopes.items[i];
        Dwarf_Die function = debug_unit_die(unit, scope);
        if (scope->tag != DW_TAG_subprogram || !may_be_host(&function))
            continue;
        const char *candidate = any_name(&function);
        if (strlen(candidate) == host_length && strncmp(candidate, name, host_length) == 0) {
            *host = function;
            return OPENMP_HOST;
        }
        uint32_t line = debug_die_number(&function, DW_AT_decl_line);
        if (!line || line < host_line || line > body_line ||
            strcmp(file_of(files, &function), file) != 0)
            continue;
        found = line == host_line ? OPENMP_HOST_TEMPLATE : OPENMP_HOST;
        host_line = line;
        *host = function;
    }
    return found;
}

enum openmp_host openmp_body_host(struct debug_units *units, struct source_files *files,
                                  Dwarf_Die *function, Dwarf_Die *host)
{
    const char *name = any_name(function);
    if (strstr(name, "._omp_fn.") || strstr(name, "._omp_cpyfn."))
        return host_by_nesting(units, function, host);
    if (strstr(name, ".omp_outlined") || strstr(name, ".omp_task_entry."))
        return host_by_line(units, files, function, host);
    return OPENMP_NO_HOST;
}
