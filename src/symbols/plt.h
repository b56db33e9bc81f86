/* The stubs through which a module calls the functions of other modules. */
#ifndef HOOKLINE_SYMBOLS_PLT_H
#define HOOKLINE_SYMBOLS_PLT_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

bool plt_is_section(Elf *elf, Elf_Scn *section);

/* The symbol that the stub at `address` leads to, or NULL if that is unknown. */
const char *plt_target(Elf *elf, Elf_Scn *section, uint64_t address);

#endif
