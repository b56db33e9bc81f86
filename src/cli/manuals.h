/* Man pages and shell completion, which the build makes from the commands' own tables. */
#ifndef HOOKLINE_CLI_MANUALS_H
#define HOOKLINE_CLI_MANUALS_H

#include <stdio.h>

#include "cli/cli.h"

/* Lists of commands end with NULL. */
typedef const struct command *const *command_list;

/* Writes them all beneath a `share` folder. Complains if it cannot. */
bool manuals_write(command_list commands, const char *folder);

/* These write one file. A command's page is that of the first in the list. */
void man_write_overview(FILE *page, command_list commands);
void man_write_command(FILE *page, command_list commands);
void completion_write_bash(FILE *script, command_list commands);
void completion_write_zsh(FILE *script, command_list commands);

/* What a command's help has after its options: headings, each with indented lines. Free it. */
char *choices_more_help(const struct command *command);

/* The values that an option's help names, each after a blank; often none. Free it. */
char *choices_of(const struct command *command, const struct option_text *option);

#endif
