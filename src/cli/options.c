/* One table of options drives both the parsing and the help. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/cli.h"

enum { OPTION_LIMIT = 32, FIRST_LONG_ONLY = 256 };

static const struct option_text help_option = {"help", 'h', NULL, "show this help"};

static void print_option(const struct option_text *option)
{
    char *flags = alloc_format("%c%c%c --%s %s", option->letter ? '-' : ' ',
                               option->letter ? option->letter : ' ', option->letter ? ',' : ' ',
                               option->name, option->value ? option->value : "");
    printf("  %-24s %s\n", flags, option->help);
    free(flags);
}

static void print_help(const struct command *command)
{
    printf("Usage: hookline %s %s\n\n%s\n\nOptions:\n", command->name, command->arguments,
           command->description);
    for (size_t i = 0; command->option && command->option(i); i++)
        print_option(command->option(i));
    print_option(&help_option);
    if (command->print_more_help)
        command->print_more_help();
    printf("\nExamples:\n%s", command->examples);
}

struct syntax {
    struct option long_options[OPTION_LIMIT + 1];
    char letters[2 * OPTION_LIMIT + 3];
    size_t count;
};

static void add_option(struct syntax *syntax, const struct option_text *option)
{
    int code = option->letter ? option->letter : FIRST_LONG_ONLY + (int)syntax->count;
    syntax->long_options[syntax->count++] =
        (struct option){option->name, option->value ? required_argument : no_argument, NULL, code};
    if (option->letter)
        sprintf(strchr(syntax->letters, '\0'), option->value ? "%c:" : "%c", option->letter);
}

static void complain_of(const struct command *command, int code, const char *word)
{
    char letter[] = {'-', (char)optopt, '\0'};
    const char *shown =
        strncmp(word, "--", 2) == 0 || !optopt || optopt >= FIRST_LONG_ONLY ? word : letter;
    complain(code == ':' ? "option %s needs a value; see hookline %s --help"
                         : "unknown option %s; see hookline %s --help",
             shown, command->name);
}

int cli_dispatch(const struct command *command, int argument_count, char **arguments)
{
    struct syntax syntax = {0};
    snprintf(syntax.letters, sizeof syntax.letters, command->stops_at_first_word ? "+:" : ":");
    for (size_t i = 0; command->option && command->option(i); i++)
        add_option(&syntax, command->option(i));
    add_option(&syntax, &help_option);

    const char *values[OPTION_LIMIT] = {0};
    for (int code; (code = getopt_long(argument_count, arguments, syntax.letters,
                                       syntax.long_options, NULL)) != -1;) {
        if (code == '?' || code == ':') {
            complain_of(command, code, arguments[optind - 1]);
            return command->error_status;
        }
        if (code == help_option.letter) {
            print_help(command);
            return 0;
        }
        for (size_t i = 0; i < syntax.count; i++)
            if (syntax.long_options[i].val == code)
                values[i] = syntax.long_options[i].has_arg ? optarg : "1";
    }
    return command->main(arguments + optind, values);
}
