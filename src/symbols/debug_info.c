#include "symbols/debug_info.h"

#include <dwarf.h>
#include <string.h>

#include "base/alloc.h"
#include "symbols/debug_die.h"
#include "symbols/debug_file.h"
#include "symbols/debug_functions.h"
#include "symbols/elf_file.h"

struct debug_info {
    Dwarf *dwarf, *shared_dwarf;
    Elf *shared_file;
    ARRAY(Dwarf_Die) roots; /* of the units */
    span_list unit_code;    /* values are indices of roots */
    struct debug_units units;
    struct source_files files;
    struct debug_functions functions;
};

/* libdw inflates every compressed section at once, so hide those about variables and macros. The
 * mapping is private: the file does not change. */
static Dwarf *begin_dwarf(Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = elf_file_describe_section(elf, section, &header);
        if (strncmp(name, ".debug_loc", 10) == 0 || strncmp(name, ".debug_mac", 10) == 0) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
    return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}

/* Left to itself, libdw would take any file at the linked path, even one from another build. */
static bool attach_shared_file(struct debug_info *info, Elf *elf, const char *path)
{
    GElf_Shdr header;
    if (!elf_file_section_named(elf, ".gnu_debugaltlink", &header))
        return true;
    info->shared_file = debug_file_find_shared(path, info->dwarf);
    info->shared_dwarf = info->shared_file ? begin_dwarf(info->shared_file) : NULL;
    if (info->shared_dwarf)
        dwarf_setalt(info->dwarf, info->shared_dwarf);
    return info->shared_dwarf != NULL;
}

/* From the units themselves, since Clang writes no .debug_aranges. */
static void list_units(struct debug_info *info)
{
    Dwarf_Die root;
    for (Dwarf_CU *cu = NULL; dwarf_get_units(info->dwarf, cu, &cu, NULL, NULL, &root, NULL) == 0;)
        if (root.addr &&
            debug_units_add_ranges(&info->units, &root, &info->unit_code, info->roots.count))
            ARRAY_PUSH(&info->roots, root);
    spans_sort(&info->unit_code);
}

struct debug_info *debug_info_open(Elf *elf, const char *path, const span_list *code,
                                   const struct symbol_table *symbols)
{
    if (!elf_file_has_dwarf(elf))
        return NULL;
    struct debug_info *info = alloc_zeroed(1, sizeof *info);
    info->units.code = code;
    info->functions =
        (struct debug_functions){.units = &info->units, .files = &info->files, .symbols = symbols};
    info->dwarf = begin_dwarf(elf);
    if (info->dwarf && attach_shared_file(info, elf, path))
        list_units(info);
    if (info->unit_code.count)
        return info;
    debug_info_close(info);
    return NULL;
}

void debug_info_close(struct debug_info *info)
{
    if (!info)
        return;
    debug_functions_free(&info->functions);
    source_files_free(&info->files);
    debug_units_free(&info->units);
    free(info->unit_code.items);
    free(info->roots.items);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared_dwarf);
    elf_end(info->shared_file);
    free(info);
}

/* The linker keeps the first copy of a function that several units define, but may point the DWARF
 * of them all at it. */
static Dwarf_Die *first_unit_at(struct debug_info *info, uint64_t address)
{
    Dwarf_Die *first = NULL;
    for (const struct span *span = spans_find(&info->unit_code, address); span;
         span = spans_find_next(&info->unit_code, span, address))
        if (!first || &info->roots.items[span->value] < first)
            first = &info->roots.items[span->value];
    return first;
}

/* With split DWARF, the entries are in a .dwo file and only the lines in the module. */
static Dwarf_CU *unit_with_entries(Dwarf_Die *root)
{
    uint8_t type;
    Dwarf_Die split;
    bool is_split = dwarf_cu_info(root->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
                    type == DW_UT_skeleton && split.addr;
    return is_split ? split.cu : root->cu;
}

static Dwarf_Line *first_row_from(Dwarf_Die *root, uint64_t address)
{
    Dwarf_Lines *rows;
    size_t low = 0, high;
    Dwarf_Addr found;
    bool ends;
    if (dwarf_getsrclines(root, &rows, &high) != 0)
        return NULL;
    while (low < high) {
        size_t middle = (low + high) / 2;
        Dwarf_Line *row = dwarf_onesrcline(rows, middle);
        if (dwarf_lineaddr(row, &found) != 0 || dwarf_lineendsequence(row, &ends) != 0)
            return NULL;
        if (found < address || (found == address && ends))
            low = middle + 1;
        else
            high = middle;
    }
    return dwarf_onesrcline(rows, low);
}

/* Of the rows that one address may have, libdw gives the last. */
static Dwarf_Line *first_row_at(Dwarf_Die *root, uint64_t address)
{
    Dwarf_Addr found;
    Dwarf_Line *row = first_row_from(root, address);
    return dwarf_lineaddr(row, &found) == 0 && found == address ? row : NULL;
}

static struct source_frame frame_at_row(struct debug_info *info, Dwarf_Die *root, Dwarf_Line *row)
{
    int line;
    if (!row || dwarf_lineno(row, &line) != 0 || line <= 0)
        return (struct source_frame){0};
    const char *file = source_files_path(&info->files, root, dwarf_linesrc(row, NULL, NULL));
    return (struct source_frame){.file = file, .line = (uint32_t)line};
}

static struct source_frame frame_at_call(struct debug_info *info, Dwarf_Die *call)
{
    Dwarf_Attribute attribute;
    uint32_t line = debug_die_number(call, DW_AT_call_line);
    if (!line)
        return (struct source_frame){0};
    const char *file =
        source_files_of_attribute(&info->files, dwarf_attr(call, DW_AT_call_file, &attribute));
    return (struct source_frame){.file = file, .line = line};
}

/* The start of an OpenMP body stands for its construct, whatever was inlined there. */
static const struct scope *body_starting_at(struct debug_info *info, const struct debug_unit *unit,
                                            const struct scope *scope, uint64_t address)
{
    while (scope && scope->tag == DW_TAG_inlined_subroutine)
        scope = debug_unit_outer(unit, scope);
    if (!scope)
        return NULL;
    Dwarf_Die die = debug_unit_die(unit, scope);
    Dwarf_Addr base, start, end;
    bool starts = dwarf_ranges(&die, 0, &base, &start, &end) > 0 && start == address;
    return starts && debug_functions_describe(&info->functions, die).outlined ? scope : NULL;
}

void debug_info_lookup(struct debug_info *info, uint64_t address, frame_list *frames)
{
    Dwarf_Die *root = first_unit_at(info, address);
    if (!root)
        return;
    const struct debug_unit *unit = debug_units_get(&info->units, unit_with_entries(root));
    struct source_frame frame = {0};
    const struct scope *innermost = debug_unit_innermost(unit, address);
    const struct scope *body = body_starting_at(info, unit, innermost, address);
    if (address >= unit->dropped_end)
        frame = frame_at_row(info, root,
                             body ? first_row_at(root, address) : dwarf_getsrc_die(root, address));
    for (const struct scope *scope = body ? body : innermost; scope;
         scope = debug_unit_outer(unit, scope)) {
        Dwarf_Die die = debug_unit_die(unit, scope);
        struct debug_function function = debug_functions_describe(&info->functions, die);
        frame.inlined = scope->tag == DW_TAG_inlined_subroutine;
        /* An inlined OpenMP body is part of the frame around it, which has the same name. */
        if (frame.inlined && (function.outlined || !function.name))
            continue;
        frame.function = function.name;
        frame.function_file = function.file;
        frame.function_line = function.line;
        if (!frame.inlined)
            break;
        frame.named = true;
        ARRAY_PUSH(frames, frame);
        frame = frame_at_call(info, &die);
    }
    frame.inlined = false;
    frame.named = frame.function != NULL;
    ARRAY_PUSH(frames, frame);
}

void debug_info_inlined_in(struct debug_info *info, uint64_t address, frame_list *frames)
{
    Dwarf_Die *root = first_unit_at(info, address);
    if (!root)
        return;
    const struct debug_unit *unit = debug_units_get(&info->units, unit_with_entries(root));
    const struct scope *holder = debug_unit_innermost(unit, address);
    while (holder && holder->tag == DW_TAG_inlined_subroutine)
        holder = debug_unit_outer(unit, holder);
    if (!holder)
        return;
    const struct scope *first = unit->scopes.items, *end = first + unit->scopes.count;
    for (const struct scope *scope = holder + 1; scope < end && scope->parent > holder - first;
         scope++) {
        if (scope->tag != DW_TAG_inlined_subroutine)
            continue;
        struct debug_function function =
            debug_functions_describe(&info->functions, debug_unit_die(unit, scope));
        if (function.name && !function.outlined)
            ARRAY_PUSH(frames, (struct source_frame){.function = function.name,
                                                     .function_file = function.file,
                                                     .function_line = function.line,
                                                     .inlined = true,
                                                     .named = true});
    }
}

uint64_t debug_info_line(struct debug_info *info, uint64_t address, struct source_frame *frame)
{
    Dwarf_Die *root = first_unit_at(info, address);
    if (!root || address < debug_units_get(&info->units, unit_with_entries(root))->dropped_end)
        return UINT64_MAX;
    *frame = frame_at_row(info, root, dwarf_getsrc_die(root, address));
    Dwarf_Addr next;
    bool found = dwarf_lineaddr(first_row_from(root, address + 1), &next) == 0 && next > address;
    return found ? next : UINT64_MAX;
}
