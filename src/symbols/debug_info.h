/* What a module's DWARF says about an address. */
#ifndef HOOKLINE_SYMBOLS_DEBUG_INFO_H
#define HOOKLINE_SYMBOLS_DEBUG_INFO_H

#include "symbols/symbol_table.h"
#include "symbols/symbols.h"

struct debug_info;

typedef ARRAY(struct source_frame) frame_list;

/* NULL unless `elf`, read from `path`, has usable DWARF. `elf`, `code` and `symbols` must outlive
 * the result. */
struct debug_info *debug_info_open(Elf *elf, const char *path, const span_list *code,
                                   const struct symbol_table *symbols);
void debug_info_close(struct debug_info *info);

/* Adds the frames at `address`, innermost first: none if DWARF does not cover it. Where it has a
 * line but no name, `function` is NULL. */
void debug_info_lookup(struct debug_info *info, uint64_t address, frame_list *frames);

/* Adds a frame, without a line, for each call that is inlined in the function at `address`. */
void debug_info_inlined_in(struct debug_info *info, uint64_t address, frame_list *frames);

/* As symbols_line. */
uint64_t debug_info_line(struct debug_info *info, uint64_t address, struct source_frame *frame);

#endif
