#include <stdlib.h>
#include <string.h>

#include "cli/manuals.h"

static void put_bash_command(FILE *script, const struct command *command)
{
    const struct option_text *option;
    fprintf(script, "    %s)\n        wraps=%s options='", command->name,
            command->stops_at_first_word ? "yes" : "");
    for (size_t i = 0; (option = cli_option(command, i)); i++)
        fprintf(script, " --%s", option->name);
    fputs("'\n        values=(", script);
    for (size_t i = 0; (option = cli_option(command, i)); i++) {
        char *choices = choices_of(command, option);
        if (option->value)
            fprintf(script, " [--%s]='%s'", option->name, choices);
        if (option->value && option->letter)
            fprintf(script, " [-%c]='%s'", option->letter, choices);
        free(choices);
    }
    fputs(" ) ;;\n", script);
}

/* Where nothing is offered, bash offers files. It makes three words of --option=value. */
static const char bash_ending[] =
    "    esac\n"
    "    for ((i = 2; i < COMP_CWORD; i++)); do\n"
    "        word=${COMP_WORDS[i]}\n"
    "        if [[ $word == = ]]; then continue\n"
    "        elif [[ $taker ]]; then taker=\n"
    "        elif [[ $word == -* && ${values[$word]+set} ]]; then taker=$word\n"
    "        elif [[ $wraps && $word != -* ]]; then return 0\n"
    "        fi\n"
    "    done\n"
    "    if ((COMP_CWORD == 1)); then offer=(-W \"$commands\")\n"
    "    elif [[ $taker ]]; then offer=(-W \"${values[$taker]}\")\n"
    "    elif [[ $current == -* ]]; then offer=(-W \"$options\")\n"
    "    elif [[ $wraps && $current && $current != */* ]]; then offer=(-c)\n"
    "    else return 0\n"
    "    fi\n"
    "    mapfile -t COMPREPLY < <(compgen \"${offer[@]}\" -- \"${current#=}\")\n"
    "}\n"
    "complete -o default -o bashdefault -F _hookline hookline\n";

void completion_write_bash(FILE *script, command_list commands)
{
    fputs("_hookline() {\n"
          "    local current=${COMP_WORDS[COMP_CWORD]} options= wraps= taker= offer word i\n"
          "    local -A values=()\n    local commands='--help --version",
          script);
    for (command_list each = commands; *each; each++)
        fprintf(script, " %s", (*each)->name);
    fputs("'\n    COMPREPLY=()\n    case ${COMP_WORDS[1]} in\n", script);
    for (; *commands; commands++)
        put_bash_command(script, *commands);
    fputs(bash_ending, script);
}

/* Between single quotes, in a description for _arguments or _describe. */
static void put_zsh_text(FILE *script, const char *text)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", script);
        else
            fprintf(script, "%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
    }
}

static void put_zsh_option(FILE *script, const struct command *command,
                           const struct option_text *option)
{
    const char *equals = option->value ? "=" : "";
    if (option->letter)
        fprintf(script, "        {-%c%s,--%s%s}'[", option->letter, option->value ? "+" : "",
                option->name, equals);
    else
        fprintf(script, "        '--%s%s[", option->name, equals);
    put_zsh_text(script, option->help);
    fputc(']', script);
    char *choices = choices_of(command, option);
    if (*choices)
        fprintf(script, ":%s:(%s)", option->value, choices + 1);
    else if (option->value)
        fprintf(script, ":%s:_files", option->value);
    free(choices);
    fputs("' \\\n", script);
}

void completion_write_zsh(FILE *script, command_list commands)
{
    fputs("#compdef hookline\n\nlocal -a subcommands=(\n", script);
    for (command_list each = commands; *each; each++) {
        fprintf(script, "    '%s:", (*each)->name);
        put_zsh_text(script, (*each)->purpose);
        fputs("'\n", script);
    }
    fputs(")\nif ((CURRENT == 2)); then\n    _describe command subcommands\n    return\nfi\n"
          "shift words\n((CURRENT--))\ncase $words[1] in\n",
          script);
    for (; *commands; commands++) {
        bool wraps = (*commands)->stops_at_first_word;
        fprintf(script, "%s)\n    _arguments -S \\\n", (*commands)->name);
        for (size_t i = 0; cli_option(*commands, i); i++)
            put_zsh_option(script, *commands, cli_option(*commands, i));
        fprintf(script, "        %s ;;\n",
                wraps ? "'(-):command:_command_names -e' '*::argument:_files'" : "'*:file:_files'");
    }
    fputs("esac\n", script);
}
