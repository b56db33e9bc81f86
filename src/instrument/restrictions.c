#include "instrument/restrictions.h"

#include <search.h>
#include <string.h>

#include "base/alloc.h"

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void add_name(void **names, const char *name, size_t length)
{
    char *copy = alloc_format("%.*s", (int)length, name);
    if (*(char **)alloc_checked(tsearch(copy, names, compare_names)) != copy)
        free(copy);
}

static void add_mentioned_names(void **names, const char *text)
{
    for (size_t length; *text; text += length ? length : 1) {
        length = syntax_name_length(text);
        if (length)
            add_name(names, text, length);
        if (syntax_after(text, "call"))
            add_name(names, text + 4, length - 4);
    }
}

/* OpenMP compiles for the device whatever device code calls, also without a directive. */
static void find_device_names(struct unit *unit, void **names)
{
    bool is_offloaded = false;
    ARRAY_EACH (step, &unit->steps) {
        const char *text = step->statement->text;
        const char *list = syntax_after_any(text, "!$ompdeclaretarget !$accroutine");
        const char *target = syntax_after(text, "!$omptarget");
        if (list && syntax_after_any(list, "( to( enter( link("))
            add_mentioned_names(names, list);
        else if (list && unit->kind == UNIT_PROCEDURE)
            add_name(names, unit->bare_name, strlen(unit->bare_name));
        else if (target && !syntax_after_any(target, "data enter exit update"))
            is_offloaded = true;
        else if (syntax_after(text, "!$ompendtarget"))
            is_offloaded = false;
        else if (is_offloaded && step->kind >= KIND_ACTION)
            add_mentioned_names(names, text);
    }
}

static void mark_device_code(struct structure *structure)
{
    void *names = NULL;
    ARRAY_EACH (unit, &structure->units)
        find_device_names(unit, &names);
    for (bool has_grown = names != NULL; has_grown;) {
        has_grown = false;
        ARRAY_EACH (unit, &structure->units) {
            if (unit->kind != UNIT_PROCEDURE || unit->is_device)
                continue;
            unit->is_device =
                tfind(unit->bare_name, &names, compare_names) ||
                (unit->host != NO_UNIT && structure->units.items[unit->host].is_device);
            has_grown |= unit->is_device;
            ARRAY_EACH (step, &unit->steps)
                if (unit->is_device && step->kind >= KIND_ACTION)
                    add_mentioned_names(&names, step->statement->text);
        }
    }
    tdestroy(names, free);
}

static void add_interfaces(struct interfaces *interfaces, const struct structure *structure)
{
    ARRAY_EACH (unit, &structure->units)
        if (unit->is_interface_body)
            add_name(unit->is_pure ? &interfaces->pure : &interfaces->impure, unit->name,
                     strlen(unit->name));
}

static void read_interfaces(struct interfaces *interfaces)
{
    interfaces->are_read = true;
    ARRAY_EACH (path, interfaces->paths) {
        struct source source;
        byte_array bytes = {0};
        if (source_name(&source, *path) && files_read(*path, &bytes) &&
            strcasestr(bytes.items, "interface")) {
            struct structure structure;
            source.bytes = bytes.items;
            source.size = bytes.count;
            structure_read(&structure, &source);
            add_interfaces(interfaces, &structure);
            structure_free(&structure);
        }
        free(bytes.items);
    }
}

static bool take_interface(struct unit *unit, const struct interfaces *interfaces)
{
    unit->is_pure = tfind(unit->name, &interfaces->pure, compare_names);
    return unit->is_pure || tfind(unit->name, &interfaces->impure, compare_names);
}

/* MODULE PROCEDURE does not repeat the prefix of its interface. */
static void mark_separate_procedures(struct structure *structure, struct interfaces *others)
{
    struct interfaces own = {0};
    add_interfaces(&own, structure);
    ARRAY_EACH (unit, &structure->units) {
        if (unit->kind != UNIT_PROCEDURE ||
            !syntax_after(unit->steps.items->statement->text, "moduleprocedure") ||
            take_interface(unit, &own))
            continue;
        if (others && !others->are_read)
            read_interfaces(others);
        if (!others || !take_interface(unit, others))
            unit->doubt = "its interface may say PURE; give the file that has it too";
    }
    interfaces_free(&own);
}

void restrictions_apply(struct structure *structure, struct interfaces *others)
{
    mark_device_code(structure);
    mark_separate_procedures(structure, others);
}

void interfaces_free(struct interfaces *interfaces)
{
    tdestroy(interfaces->pure, free);
    tdestroy(interfaces->impure, free);
}
