#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/printer.h"
#include "cli/watchdog.h"
#include "keeper/keeper.h"
#include "run/refusal.h"

static const struct command *const commands[] = {&run_command,
                                                 &report_command,
                                                 &html_command,
                                                 &diff_command,
                                                 &scaling_command,
                                                 &merge_command,
                                                 &export_command,
                                                 &import_command,
                                                 &top_command,
                                                 &stacks_command,
                                                 &attach_command,
                                                 &debug_command,
                                                 &pause_command,
                                                 &resume_command,
                                                 &instrument_command,
                                                 &doctor_command,
                                                 NULL};

static void print_help(void)
{
    puts("Usage: hookline COMMAND [OPTIONS]\n\n"
         "Says where the time of a Fortran, C or C++ job went, with no rebuild.\n\nCommands:");
    for (size_t i = 0; commands[i]; i++)
        printf("  %-10s %s\n", commands[i]->name, commands[i]->purpose);
    puts("\nhookline COMMAND --help says more; hookline --version gives the version.\n\nExample:\n"
         "  hookline run mpirun -np 4 ./solver input.nml\n"
         "  hookline report --view tree");
}

static bool is_any(const char *word, const char *first, const char *second)
{
    return strcmp(word, first) == 0 || strcmp(word, second) == 0;
}

static int choose_command(int count, char **words)
{
    if (count == 0) {
        complain("a command is missing; see hookline --help");
        return STATUS_ERROR;
    }
    bool wants_help = is_any(words[0], "--help", "-h") || strcmp(words[0], "help") == 0;
    const char *name = wants_help && count > 1 ? words[1] : words[0];
    for (size_t i = 0; commands[i]; i++) {
        char *help[] = {words[0], "--help", NULL};
        if (strcmp(name, commands[i]->name) == 0)
            return wants_help ? cli_dispatch(commands[i], 2, help)
                              : cli_dispatch(commands[i], count, words);
    }
    if (wants_help && (count == 1 || *name == '-' || strcmp(name, "help") == 0)) {
        print_help();
    } else if (is_any(name, "--version", "version")) {
        puts("hookline " HOOKLINE_VERSION);
    } else {
        return refuse_once(alloc_format("unknown %s %s; see hookline --help%s",
                                        *name == '-' ? "option" : "command", name,
                                        *name == '-' ? "" : ", or record it with hookline run"),
                           STATUS_ERROR);
    }
    return 0;
}

int main(int argument_count, char **arguments)
{
    text_init();
    if (argument_count && strcmp(arguments[0], KEEPER_NAME) == 0)
        return keeper_main(argument_count, arguments);
    if (argument_count && strcmp(arguments[0], PRINTER_NAME) == 0)
        return printer_main(argument_count, arguments);
    if (argument_count && strcmp(arguments[0], WATCHDOG_NAME) == 0)
        return watchdog_main(argument_count, arguments);
    int status = choose_command(argument_count ? argument_count - 1 : 0, arguments + 1);
    if (status == 0 && (fflush(stdout) != 0 || ferror(stdout))) {
        complain("cannot write the output: %m");
        return STATUS_ERROR;
    }
    return status;
}
