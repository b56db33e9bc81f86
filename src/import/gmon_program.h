/* The executable that gives a gmon.out its names. */
#ifndef HOOKLINE_IMPORT_GMON_PROGRAM_H
#define HOOKLINE_IMPORT_GMON_PROGRAM_H

#include "import/gmon_file.h"
#include "symbols/symbols.h"

struct gmon_program {
    const char *given_path;
    char *path; /* absolute */
    struct Elf *elf;
    struct symbols *symbols;
    uint64_t code_start, code_end;
    size_t address_bytes;
};

/* False after input_fail. Either way gmon_program_close must follow. */
bool gmon_program_open(struct gmon_program *program, const char *path, struct input *input);
void gmon_program_close(struct gmon_program *program);

/* Whether the program can have written the file. False after input_fail. */
bool gmon_program_check(const struct gmon_program *program, const struct gmon_file *file,
                        struct input *input);

#endif
