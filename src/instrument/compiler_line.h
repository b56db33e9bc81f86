/* What a command line in gfortran's manner asks for. */
#ifndef HOOKLINE_INSTRUMENT_COMPILER_LINE_H
#define HOOKLINE_INSTRUMENT_COMPILER_LINE_H

#include "instrument/source.h"

struct compiler_input {
    size_t word;
    struct source source; /* without its bytes */
};

struct compiler_line {
    ARRAY(struct compiler_input) inputs; /* those in Fortran */
    bool generates_code, links, writes_dependencies;
    const char *output, *dependency_file;
};

void compiler_line_read(struct compiler_line *line, char *const *words);

/* Where -MD puts the dependencies of a source. The caller frees it. */
char *compiler_line_dependency_file(const struct compiler_line *line, const char *source_path);

#endif
