#include "store/run_notice.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

char *run_short_name(const char *folder, const char *start_folder)
{
    size_t length = strlen(start_folder);
    if (length && strncmp(folder, start_folder, length) == 0 && folder[length] == '/' &&
        folder[length + 1] != '-')
        folder += length + 1;
    return text_shell_quoted(folder);
}

char *run_notice(const char *folder, const char *start_folder)
{
    char *name = run_short_name(folder, start_folder);
    char *notice = alloc_format("recording in %s; afterwards, run: hookline report %s", name, name);
    free(name);
    return notice;
}
