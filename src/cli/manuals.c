#include "cli/manuals.h"

#include <stdlib.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"

static bool write_file(const char *folder, const char *name, void (*fill)(FILE *, command_list),
                       command_list commands)
{
    char *path = alloc_format("%s/%s", folder, name);
    file_make_parents(path);
    FILE *file = fopen(path, "w");
    if (file)
        fill(file, commands);
    bool written = file && fclose(file) == 0;
    if (!written)
        complain("cannot write %s: %m", path);
    free(path);
    return written;
}

bool manuals_write(command_list commands, const char *folder)
{
    bool written = true;
    for (command_list each = commands; written && *each; each++) {
        char *name = alloc_format("man/man1/hookline-%s.1", (*each)->name);
        written = write_file(folder, name, man_write_command, each);
        free(name);
    }
    return written &&
           write_file(folder, "bash-completion/completions/hookline", completion_write_bash,
                      commands) &&
           write_file(folder, "zsh/site-functions/_hookline", completion_write_zsh, commands) &&
           write_file(folder, "man/man1/hookline.1", man_write_overview, commands);
}
