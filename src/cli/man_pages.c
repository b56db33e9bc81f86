#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "cli/manuals.h"

/* Commands must survive being copied from the page, so no sign may become a typographer's. */
static void put_text(FILE *page, const char *text)
{
    static const char *const escapes[128] = {['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq",
                                             ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha"};
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if (*next == '.' && ((const char *)next == text || next[-1] == '\n'))
            fputs("\\&", page);
        if (*next < 128 && escapes[*next])
            fputs(escapes[*next], page);
        else
            fputc(*next, page);
    }
}

static void put_line(FILE *page, const char *markup, const char *text)
{
    fputs(markup, page);
    put_text(page, text);
    if (!*text || text[strlen(text) - 1] != '\n')
        fputc('\n', page);
}

static void put_title(FILE *page, const char *name, const char *purpose)
{
    fputs(".TH ", page);
    for (const char *letter = name; *letter; letter++)
        fputc(toupper(*letter), page);
    fprintf(page, " 1 \"\" \"Hookline " HOOKLINE_VERSION "\"\n.nh\n.ad l\n.SH NAME\n%s", name);
    put_line(page, " \\- ", purpose);
}

static void put_option(FILE *page, const struct option_text *option)
{
    fputs(".TP\n\\fB", page);
    if (option->letter)
        fprintf(page, "\\-%c, ", option->letter);
    fputs("\\-\\-", page);
    put_text(page, option->name);
    fprintf(page, "\\fR \\fI%s\\fR\n", option->value ? option->value : "");
    put_line(page, "", option->help);
}

static void put_more_help(FILE *page, const struct command *command)
{
    char *text = choices_more_help(command), *rest = text;
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *gap = *line == ' ' ? strchr(line += strspn(line, " "), ' ') : NULL;
        if (gap) {
            *gap = '\0';
            put_line(page, ".TP 14\n.B ", line);
            put_line(page, "", gap + 1 + strspn(gap + 1, " "));
        } else if (*line) {
            put_line(page, strchr(line, ':') ? ".PP\n" : ".br\n", line);
        }
    }
    free(text);
}

void man_write_command(FILE *page, command_list commands)
{
    const struct command *command = *commands;
    char *name = alloc_format("hookline-%s", command->name);
    put_title(page, name, command->purpose);
    free(name);
    char *usage = alloc_format("hookline %s %s", command->name, command->arguments), *rest = usage;
    fputs(".SH SYNOPSIS\n", page);
    for (char *line; (line = strsep(&rest, "\n"));)
        put_line(page, ".br\n", line + strspn(line, " "));
    free(usage);
    put_line(page, ".SH DESCRIPTION\n", command->description);
    fputs(".SH OPTIONS\n", page);
    for (size_t i = 0; cli_option(command, i); i++)
        put_option(page, cli_option(command, i));
    put_more_help(page, command);
    put_line(page, ".SH EXAMPLES\n.nf\n", command->examples);
    fputs(".fi\n.SH SEE ALSO\n.BR hookline (1)\n", page);
}

void man_write_overview(FILE *page, command_list commands)
{
    put_title(page, "hookline", "profiler and flight recorder for MPI and OpenMP programs");
    fputs(".SH SYNOPSIS\nhookline COMMAND [OPTIONS]\n.SH DESCRIPTION\n" CLI_PURPOSE "\n"
          "RUN is a run folder or a profile.db; left out, it is the newest run in this folder.\n"
          ".SH COMMANDS\n",
          page);
    for (; *commands; commands++) {
        fprintf(page, ".TP\n.BR hookline\\-%s (1)\n", (*commands)->name);
        put_line(page, "", (*commands)->purpose);
    }
    fputs(".SH SEE ALSO\n.BR hookline\\-probe (1),\n.BR hookline\\-site (1),\n"
          "and the manual in the installation's share/doc/hookline.\n",
          page);
}
