#include "import/formats.h"

static const struct import_format *const formats[] = {
    &gmon_format,
    &drhook_format,
    &callgrind_format,
    NULL,
};

const struct import_format *import_format_of(struct input *input)
{
    for (size_t i = 0; formats[i]; i++) {
        bool is_known = formats[i]->recognises(input);
        input_rewind(input);
        if (is_known)
            return formats[i];
    }
    if (!input->length) {
        input_fail(input, "the file is empty; did its program end before it wrote a profile?");
        return NULL;
    }
    input->line_number = 1;
    input_fail(input, "no profile begins here or further on; name drhook.prof.*, gmon.out or "
                      "callgrind.out.* files, unpacked");
    return NULL;
}
