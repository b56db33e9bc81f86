/* The formats that can be imported. A file is known by what is in it, never by its name. */
#ifndef HOOKLINE_IMPORT_FORMATS_H
#define HOOKLINE_IMPORT_FORMATS_H

#include "import/builder.h"

/* Both functions get the input at its start. */
struct import_format {
    const char *name; /* as stored, and in JSON: "drhook" */
    const char *tool; /* as in "not in Dr.Hook's files" */
    bool (*recognises)(struct input *input);
    /* Adds all that the file holds, which may be several files joined. False after input_fail. */
    bool (*read)(struct input *input, struct builder *builder);
    /* After the last file. Returns NULL, or a problem that the caller frees. */
    char *(*finish)(struct builder *builder);
    bool needs_executable;
};

extern const struct import_format drhook_format, gmon_format, callgrind_format;

/* NULL after input_fail. The input is left at its start. */
const struct import_format *import_format_of(struct input *input);

#endif
