#include "symbols/debug_units.h"

#include <dwarf.h>

#include "base/alloc.h"
#include "symbols/debug_die.h"

enum { DEEPEST_NESTING = 512 }; /* a corrupt file may nest without end */

struct walk {
    struct debug_units *units;
    struct debug_unit *unit;
    void *last_entry;
};

uint64_t debug_units_add_ranges(const struct debug_units *units, Dwarf_Die *die, span_list *spans,
                                size_t value)
{
    uint64_t first = 0;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (!spans_find(units->code, start))
            continue;
        spans_add(spans, start, end, value);
        first = first ? first : start;
    }
    return first;
}

static uint64_t *address_slot(struct debug_units *units, const Dwarf_Die *origin)
{
    size_t number = pair_number(&units->origins, (uintptr_t)origin->addr, 0);
    ARRAY_EXTEND(&units->addresses, number + 1);
    return &units->addresses.items[number];
}

uint64_t debug_units_address_of(struct debug_units *units, const Dwarf_Die *origin)
{
    return *address_slot(units, origin);
}

/* Returns whether the function or inlined call has code. */
static bool add_code(struct walk *walk, Dwarf_Die *die, int tag)
{
    struct debug_unit *unit = walk->unit;
    uint64_t start = debug_units_add_ranges(walk->units, die, &unit->code, unit->scopes.count - 1);
    if (start && tag == DW_TAG_subprogram) {
        Dwarf_Die origin = debug_die_follow(*die, DW_AT_abstract_origin);
        uint64_t *address = address_slot(walk->units, &origin);
        *address = *address ? *address : start;
    }
    Dwarf_Addr low, high;
    if (!start && dwarf_lowpc(die, &low) == 0 && low == 0 && dwarf_highpc(die, &high) == 0 &&
        high > unit->dropped_end)
        unit->dropped_end = high;
    return start != 0;
}

static bool is_scope(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine ||
           tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static bool is_block(int tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

/* `in_code` is false in a function that the linker dropped. The calls inlined there are placed
 * relative to address 0, and so may seem to lie in other functions. */
static void walk_children(struct walk *walk, Dwarf_Die *holder, uint32_t parent, bool in_code,
                          int depth)
{
    Dwarf_Die die;
    if (depth > DEEPEST_NESTING || dwarf_child(holder, &die) != 0)
        return;
    do {
        if (die.addr <= walk->last_entry)
            return;
        walk->last_entry = die.addr;
        int tag = dwarf_tag(&die);
        if (is_block(tag))
            walk_children(walk, &die, parent, in_code, depth + 1);
        if (!is_scope(tag))
            continue;
        *ARRAY_ADD(&walk->unit->scopes) = (struct scope){die.addr, parent, (uint16_t)tag};
        if (tag == DW_TAG_subprogram && dwarf_hasattr(&die, DW_AT_declaration))
            continue;
        bool has_code = in_code;
        if (tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && in_code))
            has_code = add_code(walk, &die, tag) || tag == DW_TAG_inlined_subroutine;
        walk_children(walk, &die, (uint32_t)walk->unit->scopes.count, has_code, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

const struct debug_unit *debug_units_get(struct debug_units *units, Dwarf_CU *cu)
{
    uint32_t number = pair_number(&units->numbers, (uintptr_t)cu, 0);
    if (number < units->units.count)
        return units->units.items[number];
    struct debug_unit *unit = alloc_zeroed(1, sizeof *unit);
    unit->cu = cu;
    ARRAY_PUSH(&units->units, unit);
    Dwarf_Die root;
    if (dwarf_cu_die(cu, &root, NULL, NULL, NULL, NULL, NULL, NULL))
        walk_children(&(struct walk){units, unit, root.addr}, &root, 0, false, 0);
    spans_sort(&unit->code);
    return unit;
}

void debug_units_free(struct debug_units *units)
{
    ARRAY_EACH (unit, &units->units) {
        free((*unit)->scopes.items);
        free((*unit)->code.items);
        free(*unit);
    }
    free(units->units.items);
    free(units->addresses.items);
    pair_numbering_free(&units->numbers);
    pair_numbering_free(&units->origins);
}

static int compare_entry(const void *entry, const void *scope)
{
    return COMPARE((uintptr_t)entry, (uintptr_t)((const struct scope *)scope)->entry);
}

bool debug_units_parent(struct debug_units *units, const Dwarf_Die *die, Dwarf_Die *parent)
{
    const struct debug_unit *unit = debug_units_get(units, die->cu);
    if (!unit->scopes.count)
        return false;
    const struct scope *scope =
        bsearch(die->addr, unit->scopes.items, unit->scopes.count, sizeof *scope, compare_entry);
    if (!scope || !scope->parent)
        return false;
    *parent = debug_unit_die(unit, debug_unit_outer(unit, scope));
    return true;
}

const struct scope *debug_unit_innermost(const struct debug_unit *unit, uint64_t address)
{
    const struct scope *innermost = NULL;
    for (const struct span *span = spans_find(&unit->code, address); span;
         span = spans_find_next(&unit->code, span, address))
        if (!innermost || &unit->scopes.items[span->value] > innermost)
            innermost = &unit->scopes.items[span->value];
    return innermost;
}

const struct scope *debug_unit_outer(const struct debug_unit *unit, const struct scope *scope)
{
    return scope->parent ? &unit->scopes.items[scope->parent - 1] : NULL;
}

Dwarf_Die debug_unit_die(const struct debug_unit *unit, const struct scope *scope)
{
    return (Dwarf_Die){.addr = scope->entry, .cu = unit->cu};
}
