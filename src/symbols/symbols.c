/* Chooses the files to trust, then names an address from the best source that covers it. */
#include "symbols/symbols.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "base/numbering.h"
#include "symbols/debug_file.h"
#include "symbols/debug_info.h"
#include "symbols/elf_file.h"
#include "symbols/plt.h"
#include "symbols/symbol_name.h"
#include "symbols/unwind_ranges.h"

struct symbols {
    enum symbols_state state;
    char *module_name;
    const char *only_name;    /* of every address, if no file can be used */
    Elf *binary, *debug_file; /* either may be NULL */
    char *vdso_image;
    enum fortran_hint fortran_hint;
    span_list code, unwind_ranges;
    struct symbol_table table;
    ARRAY(const char *) readable_names; /* by symbol, made when first needed */
    struct debug_info *debug_info;
    struct text_numbering names;
    frame_list frames;
};

/* Takes over `name`. */
static const char *keep_name(struct symbols *symbols, char *name)
{
    uint32_t number = text_number(&symbols->names, name);
    free(name);
    return symbols->names.texts.items[number];
}

static enum fortran_hint fortran_hint_of(Elf *binary, const struct symbol_table *table)
{
    static const char *const runtimes[] = {"libifcore",         "libifport", "libflang",
                                           "libFortranRuntime", "libnvf.",   "libpgf90"};
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (elf_file_needs(binary, runtimes[i]))
            return FORTRAN_OTHER;
    /* Flang links its runtime statically. */
    ARRAY_EACH (symbol, &table->symbols)
        if (strncmp(symbol->name, "_FortranA", 9) == 0)
            return FORTRAN_OTHER;
    return elf_file_needs(binary, "libgfortran") ? FORTRAN_GNU : FORTRAN_UNKNOWN;
}

/* Leaves the state and name that hold if no debug file stands in for an unusable binary. */
static void open_binary(struct symbols *symbols, const char *path,
                        const struct module_identity *identity)
{
    bool is_vdso = strcmp(path, MODULE_VDSO_PATH) == 0;
    struct stat status = {.st_size = -1};
    Elf *elf = is_vdso ? elf_file_open_vdso(&symbols->vdso_image) : elf_file_open(path, &status);
    if (elf_file_is(elf, &status, identity)) {
        symbols->binary = elf;
        return;
    }
    symbols->state = is_vdso ? SYMBOLS_STRIPPED : elf ? SYMBOLS_REBUILT : SYMBOLS_MISSING;
    const char *reason = is_vdso ? "" : elf ? " (rebuilt)" : " (missing)";
    symbols->only_name = keep_name(symbols, alloc_format("%s%s", symbols->module_name, reason));
    elf_end(elf);
}

static void read_module(struct symbols *symbols, Elf *dwarf_file, const char *dwarf_path)
{
    Elf *binary = symbols->binary;
    symbols->only_name = NULL;
    symbols->code = elf_file_code(binary ? binary : symbols->debug_file);
    symbols->unwind_ranges = unwind_ranges_read(binary);
    symbols->table =
        symbol_table_read(binary, symbols->debug_file, &symbols->code, &symbols->unwind_ranges);
    symbols->fortran_hint = fortran_hint_of(binary, &symbols->table);
    ARRAY_EXTEND(&symbols->readable_names, symbols->table.symbols.count + 1);
    symbols->debug_info = debug_info_open(dwarf_file, dwarf_path, &symbols->code, &symbols->table);
    symbols->state = symbols->debug_info   ? SYMBOLS_WITH_LINES
                     : symbols->table.full ? SYMBOLS_NAMES_ONLY
                                           : SYMBOLS_STRIPPED;
}

struct symbols *symbols_open(const char *path, const struct module_identity *identity)
{
    struct module_identity checked = *identity; /* it comes from a record, which may be corrupt */
    if (checked.build_id_bytes > sizeof checked.build_id)
        checked.build_id_bytes = sizeof checked.build_id;

    struct symbols *symbols = alloc_zeroed(1, sizeof *symbols);
    symbols->module_name = alloc_text(basename(path));
    open_binary(symbols, path, &checked);
    char *debug_path = NULL;
    if (!elf_file_has_dwarf(symbols->binary))
        symbols->debug_file = debug_file_find(path, symbols->binary, &checked, &debug_path);
    if (symbols->debug_file)
        read_module(symbols, symbols->debug_file, debug_path);
    else if (symbols->binary)
        read_module(symbols, symbols->binary, path);
    free(debug_path);
    return symbols;
}

void symbols_close(struct symbols *symbols)
{
    if (!symbols)
        return;
    debug_info_close(symbols->debug_info);
    symbol_table_free(&symbols->table);
    text_numbering_free(&symbols->names);
    elf_end(symbols->binary);
    elf_end(symbols->debug_file);
    free(symbols->vdso_image);
    free(symbols->code.items);
    free(symbols->unwind_ranges.items);
    free(symbols->readable_names.items);
    free(symbols->frames.items);
    free(symbols->module_name);
    free(symbols);
}

enum symbols_state symbols_state(const struct symbols *symbols)
{
    return symbols->state;
}

static bool name_by_symbol(struct symbols *symbols, uint64_t address, struct source_frame *frame)
{
    const struct symbol *symbol = symbol_table_find(&symbols->table, address);
    if (!symbol)
        return false;
    const char **name = &symbols->readable_names.items[symbol - symbols->table.symbols.items];
    if (!*name)
        *name = keep_name(symbols, symbol_name_readable(symbol->name, symbols->fortran_hint));
    frame->function = *name;
    frame->named = true;
    return true;
}

static char *name_stub(struct symbols *symbols, const char *target)
{
    if (!target)
        return alloc_format("%s (PLT)", symbols->module_name);
    char *readable = symbol_name_readable(target, symbols->fortran_hint);
    char *name = alloc_format("%s@plt", readable);
    free(readable);
    return name;
}

/* The start of the unwind table's function, or else of the gap between known functions. */
static uint64_t start_of_unnamed(const struct symbols *symbols, uint64_t section_start,
                                 uint64_t address)
{
    const struct span *function = spans_find(&symbols->unwind_ranges, address);
    if (function)
        return function->start;
    uint64_t after_function = spans_gap_start(&symbols->unwind_ranges, address);
    uint64_t after_symbol = spans_gap_start(&symbols->table.spans, address);
    uint64_t start = after_function > after_symbol ? after_function : after_symbol;
    return start > section_start ? start : section_start;
}

static void name_by_position(struct symbols *symbols, uint64_t address, struct source_frame *frame)
{
    Elf *elf = symbols->binary ? symbols->binary : symbols->debug_file;
    const struct span *code = spans_find(&symbols->code, address);
    char *name;
    if (!code) {
        name = alloc_format("%s (unknown)", symbols->module_name);
    } else if (plt_is_section(elf, elf_getscn(elf, code->value))) {
        const char *target = plt_target(elf, elf_getscn(elf, code->value), address);
        frame->named = target != NULL;
        name = name_stub(symbols, target);
    } else {
        name = alloc_format("%s+0x%" PRIx64, symbols->module_name,
                            start_of_unnamed(symbols, code->start, address));
    }
    frame->function = keep_name(symbols, name);
}

size_t symbols_lookup(struct symbols *symbols, uint64_t address, const struct source_frame **frames)
{
    symbols->frames.count = 0;
    if (symbols->debug_info)
        debug_info_lookup(symbols->debug_info, address, &symbols->frames);
    if (!symbols->frames.count)
        *ARRAY_ADD(&symbols->frames) = (struct source_frame){.function = symbols->only_name};
    struct source_frame *holder = &symbols->frames.items[symbols->frames.count - 1];
    if (!holder->function && !name_by_symbol(symbols, address, holder))
        name_by_position(symbols, address, holder);
    *frames = symbols->frames.items;
    return symbols->frames.count;
}

bool symbols_is_piece(const struct symbols *symbols, uint64_t address)
{
    const struct symbol *symbol = symbol_table_find(&symbols->table, address);
    return symbol && symbol_name_is_piece(symbol->name);
}

size_t symbols_inlined_in(struct symbols *symbols, uint64_t address,
                          const struct source_frame **frames)
{
    symbols->frames.count = 0;
    if (symbols->debug_info)
        debug_info_inlined_in(symbols->debug_info, address, &symbols->frames);
    *frames = symbols->frames.items;
    return symbols->frames.count;
}

uint64_t symbols_line(struct symbols *symbols, uint64_t address, struct source_frame *frame)
{
    return symbols->debug_info ? debug_info_line(symbols->debug_info, address, frame) : UINT64_MAX;
}

static struct span extent_of(const struct symbols *symbols, const struct span *section,
                             uint64_t address)
{
    const struct span *known = spans_find(&symbols->table.spans, address);
    known = known ? known : spans_find(&symbols->unwind_ranges, address);
    if (known)
        return *known;
    uint64_t next_function = spans_gap_end(&symbols->unwind_ranges, address);
    uint64_t next_symbol = spans_gap_end(&symbols->table.spans, address);
    return (struct span){.start = start_of_unnamed(symbols, section->start, address),
                         .end = next_function < next_symbol ? next_function : next_symbol};
}

bool symbols_code(struct symbols *symbols, uint64_t address, struct machine_code *code)
{
    const struct span *section = spans_find(&symbols->code, address);
    GElf_Ehdr header;
    if (!section || !gelf_getehdr(symbols->binary, &header))
        return false;
    const Elf_Data *data = elf_getdata(elf_getscn(symbols->binary, section->value), NULL);
    struct span extent = extent_of(symbols, section, address);
    uint64_t end = extent.end < section->end ? extent.end : section->end;
    if (!data || !data->d_buf || extent.start < section->start ||
        end - section->start > data->d_size)
        return false;
    *code = (struct machine_code){extent.start, end - extent.start,
                                  (const char *)data->d_buf + (extent.start - section->start),
                                  header.e_machine};
    return true;
}
