#include <string.h>

#include "import/formats.h"

static bool is_header(const char *line)
{
    return strstr(line, "Profiling information for program=");
}

static bool recognises(struct input *input)
{
    return input_find_line(input, is_header);
}

const struct import_format drhook_format = {
    .name = "drhook", .tool = "Dr.Hook", .recognises = recognises};
