/* Opens ELF files and says what they are. Every function accepts NULL for a file that is absent. */
#ifndef HOOKLINE_SYMBOLS_ELF_FILE_H
#define HOOKLINE_SYMBOLS_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "format/module.h"
#include "symbols/spans.h"

/* NULL unless `path` is a whole, regular ELF file. Holds no descriptor; release it with elf_end. */
Elf *elf_file_open(const char *path, struct stat *status);

/* This process's vDSO, or NULL. The caller frees `*image` after elf_end. */
Elf *elf_file_open_vdso(char **image);

bool elf_file_has_build_id(Elf *elf, const void *build_id, size_t bytes);
bool elf_file_is(Elf *elf, const struct stat *status, const struct module_identity *identity);
bool elf_file_has_dwarf(Elf *elf);

/* Whether it depends on a library whose name starts with `prefix`. */
bool elf_file_needs(Elf *elf, const char *prefix);

/* The first section of that name or type whose contents are in the file, or NULL. */
Elf_Scn *elf_file_section_named(Elf *elf, const char *name, GElf_Shdr *header);
Elf_Scn *elf_file_section_of_type(Elf *elf, GElf_Word type, GElf_Shdr *header);

/* Fills in `header` and returns the section's name, which is empty if it cannot be read. */
const char *elf_file_describe_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header);

/* The executable sections, each with its section index as its value. */
span_list elf_file_code(Elf *elf);

#endif
