#include "attach/attach.h"

#include <stdlib.h>
#include <string.h>

#include "arch/clock.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/report.h"

#define DEFAULT_LENGTH_NS (10 * NS_PER_S)

static const struct option_text length_option = {"for", 0, "TIME",
                                                 "how long to sample (default: 10s)"};

/* The options that follow --for are those of `hookline run`. */
static const struct setting *setting_at(size_t index)
{
    static const char *const names[] = {"output", "rate", "memory-limit", "checkpoint", NULL};
    for (size_t i = 0; names[index - 1] && i < setting_count; i++)
        if (strcmp(setting_table[i].option.name, names[index - 1]) == 0)
            return &setting_table[i];
    return NULL;
}

static const struct option_text *option_at(size_t index)
{
    return index == 0 ? &length_option : setting_at(index) ? &setting_at(index)->option : NULL;
}

static bool read_options(const char *const *values, struct settings *settings, uint64_t *length_ns)
{
    if (values[0] && !settings_parse_time(values[0], length_ns)) {
        complain("--for takes a time from 0.1s to 24h, such as 10s or 5m, not '%s'", values[0]);
        return false;
    }
    settings_from_environment(settings);
    const struct setting *setting;
    for (size_t i = 1; (setting = setting_at(i)); i++) {
        const char *variable = getenv(setting->variable);
        const char *text = values[i] ? values[i] : variable && *variable ? variable : NULL;
        if (text && !setting->parse(text, settings)) {
            complain("%s%s takes %s, not '%s'", values[i] ? "--" : "",
                     values[i] ? setting->option.name : setting->variable, setting->expected, text);
            return false;
        }
    }
    return true;
}

static int read_pid(char **words)
{
    int pid = words[0] ? attach_parse_pid(words[0]) : 0;
    if (!words[0])
        complain("the process is missing; for example: hookline attach 4242 --for 10s");
    else if (!pid)
        complain("'%s' is not a process ID; ps or pgrep tells a program's", words[0]);
    else if (words[1])
        complain("attach takes one process, so '%s' is too much; start one attach for each",
                 words[1]);
    return pid && !words[1] ? pid : 0;
}

static int attach_main(char **words, const char *const *values)
{
    struct settings settings;
    uint64_t length_ns = DEFAULT_LENGTH_NS;
    int pid = read_pid(words);
    if (!pid || !read_options(values, &settings, &length_ns))
        return STATUS_ERROR;
    char *name = NULL, *folder = attach_record(pid, length_ns, &settings, &name);
    if (!folder)
        return STATUS_ERROR;
    report_just_recorded(folder, name);
    free(folder);
    free(name);
    return 0;
}

const struct command attach_command = {
    .name = "attach",
    .arguments = "PID [OPTIONS]",
    .purpose = "sample a process that was started without Hookline",
    .description =
        "Samples a running process from outside, saves a run folder, and prints its summary on\n"
        "standard error. The process goes on. Ctrl-C ends the sampling early, and still saves.",
    .examples = "  hookline attach 4242 --for 30s\n"
                "  hookline attach $(pgrep -n solver) --for 5m -o slow-phase\n",
    .option = option_at,
    .error_status = STATUS_ERROR,
    .main = attach_main,
};
