#include "runtime/drhook/options.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "link/launch.h"
#include "runtime/core/text.h"
#include "runtime/signals/signal_set.h"

#define PREFIX "DR_HOOK_"
#define SEPARATORS ", \t/\r"
#define COUNT(table) (sizeof(table) / sizeof *(table))

struct number {
    const char *name;
    size_t offset;
    long absent, scale;
};

#define NUMBER(name, field, absent)                                                                \
    {                                                                                              \
        PREFIX name, offsetof(struct hook_numbers, field), absent, 1                               \
    }

static const struct number numbers[] = {
    NUMBER("SILENT", silent, 0),
    NUMBER("SHOW_PROCESS_OPTIONS", show_process_options, 0),
    NUMBER("PROFILE_PROC", profile_proc, -1),
    {PREFIX "PROFILE_LIMIT", offsetof(struct hook_numbers, profile_limit), -10000, 1000},
    NUMBER("TRAPFPE", trapfpe, 1),
    NUMBER("TRAPFPE_INVALID", trapfpe_invalid, 1),
    NUMBER("TRAPFPE_DIVBYZERO", trapfpe_divbyzero, 1),
    NUMBER("TRAPFPE_OVERFLOW", trapfpe_overflow, 1),
    NUMBER("TIMELINE", timeline, 0),
    NUMBER("TIMELINE_FREQ", timeline_freq, 1000000),
    {PREFIX "TIMELINE_MB", offsetof(struct hook_numbers, timeline_mb), 1000, 1000},
    NUMBER("TIMELINE_THREAD", timeline_thread, 1),
    NUMBER("TIMELINE_FORMAT", timeline_format, 1),
    NUMBER("TIMELINE_UNITNO", timeline_unitno, 6),
    NUMBER("USE_LOCKFILE", use_lockfile, 1),
    NUMBER("HARAKIRI_TIMEOUT", harakiri_timeout, 500),
    NUMBER("ALLOW_COREDUMP", allow_coredump, 0),
    NUMBER("GENCORE", gencore, 0),
    NUMBER("GENCORE_SIGNAL", gencore_signal, 0),
    NUMBER("FUNCENTER", funcenter, 0),
    NUMBER("FUNCEXIT", funcexit, 0),
    NUMBER("CALLPATH_DEPTH", callpath_depth, 50),
    NUMBER("CALLPATH_INDENT", callpath_indent, 2),
    NUMBER("CALLPATH_PACKED", callpath_packed, 0),
    NUMBER("CALLTRACE", calltrace, 0),
    NUMBER("STRICT_REGIONS", strict_regions, 0),
    NUMBER("WATCH_PRINT_MAX", watch_print_max, -1),
    NUMBER("DUMP_MAPS", dump_maps, 0),
    NUMBER("DUMP_SMAPS", dump_smaps, 0),
    NUMBER("DUMP_MEMINFO", dump_meminfo, 0),
    NUMBER("DUMP_BUDDYINFO", dump_buddyinfo, 0),
};

enum {
    TIMES = DRHOOK_CALLS | DRHOOK_WALL_TIME | DRHOOK_CPU_TIME,
    MEMORY = DRHOOK_CALLS | DRHOOK_HEAP | DRHOOK_STACK | DRHOOK_RSS,
    PROFILES = DRHOOK_WALL_PROFILE | DRHOOK_CPU_PROFILE,
};

static const struct keyword {
    const char *spellings;
    uint32_t sets, clears;
    const char *ignored; /* what to say of the part that has no effect */
} keywords[] = {
    {"WALLPROF PROF CYCLES", DRHOOK_WALL_PROFILE, PROFILES, NULL},
    {"CPUPROF", DRHOOK_CPU_PROFILE, PROFILES, NULL},
    {"MEMPROF", DRHOOK_MEMORY_PROFILE | MEMORY | DRHOOK_PAGING, 0, NULL},
    {"COUNTERS", DRHOOK_WALL_PROFILE, PROFILES, "the counters of COUNTERS"},
    {"CALLS COUNT", DRHOOK_CALLS, 0, NULL},
    {"WALLTIME WALL", DRHOOK_CALLS | DRHOOK_WALL_TIME, 0, NULL},
    {"CPUTIME CPU", DRHOOK_CALLS | DRHOOK_CPU_TIME, 0, NULL},
    {"TIMES TIME", TIMES, 0, NULL},
    {"HEAP HWM", DRHOOK_CALLS | DRHOOK_HEAP, 0, NULL},
    {"STACK STK", DRHOOK_CALLS | DRHOOK_STACK, 0, NULL},
    {"RSS", DRHOOK_CALLS | DRHOOK_RSS, 0, NULL},
    {"PAGING PAG", DRHOOK_CALLS | DRHOOK_PAGING, 0, NULL},
    {"MEMORY MEM", MEMORY, 0, NULL},
    {"ALL", TIMES | MEMORY | DRHOOK_PAGING, 0, NULL},
    {"NOPROPAGATE_SIGNALS NOPROP NOPROPAGATE", DRHOOK_NO_PROPAGATION, 0, NULL},
    {"CALLPATH", DRHOOK_CALL_PATHS, 0, NULL},
    {"TRIM", DRHOOK_TRIM, 0, NULL},
    {"SELF", DRHOOK_SELF, 0, NULL},
    {"NOSELF", 0, DRHOOK_SELF, NULL},
    {"NOSIZEINFO NOSIZE", DRHOOK_NO_SIZES, 0, NULL},
    {"CLUSTERINFO CLUSTER", DRHOOK_CLUSTERS, 0, NULL},
    {"NONE", 0, 0, NULL},
};

static const char ignored_variables[] =
    "STACKCHECK HEAPCHECK TRACE_STACK RANDOM_MEMSTAT TIMED_KILL DUMP_HUGEPAGES HASHBITS NCALLSTACK "
    "SHOW_LOCK NVTX NVTX_SPAM_CALL_COUNT NVTX_SPAM_WT ROCTX ROCTX_SPAM_CALL_COUNT ROCTX_SPAM_WT "
    "PAPI_COUNTERS PROPAGATE_SIGNALS";
static const char ignored_foreign_variables[] =
    "DR_HACK ATP_ENABLED ATP_MAX_CORES ATP_MAX_ANALYSIS_TIME ATP_IGNORE_SIGTERM";

struct remarks {
    struct text ignored, unknown, unreadable;
};

static void remark(struct text *list, const char *word, size_t length)
{
    char copy[64];
    snprintf(copy, sizeof copy, "%.*s", (int)length, word);
    text_add(list, list->length ? ", " : "");
    text_add_printable(list, copy);
}

static bool is_among(const char *list, const char *word, size_t length, bool any_case)
{
    for (size_t each; (each = strcspn(list, " ")); list += each + (list[each] != '\0'))
        if (each == length && (any_case ? strncasecmp : strncmp)(list, word, length) == 0)
            return true;
    return false;
}

enum hook_switch hook_switch_read(void)
{
    const char *text = getenv("DR_HOOK");
    size_t length = text ? strcspn(text, " \t\r") : 0;
    return !length                                                        ? HOOKS_UNSAID
           : is_among("0 false FALSE off OFF no NO", text, length, false) ? HOOKS_OFF
                                                                          : HOOKS_ON;
}

/* As atoi and atof do, but without floating point, whose flags the program would see. Returns where
 * the number ends, which is `text` if there is none. */
static const char *parse_number(const char *text, long scale, long *number)
{
    const long most = 1L << 40;
    char *end;
    long whole = strtol(text, &end, 10), fraction = 0;
    if (scale > 1 && *end == '.')
        for (long unit = scale / 10; *++end >= '0' && *end <= '9'; unit /= 10)
            fraction += unit * (*end - '0');
    whole = whole > most ? most : whole < -most ? -most : whole;
    *number = whole * scale + (text[strspn(text, " \t")] == '-' ? -fraction : fraction);
    return end;
}

static void read_numbers(struct hook_numbers *values, struct remarks *remarks)
{
    for (const struct number *number = numbers; number < numbers + COUNT(numbers); number++) {
        long *value = (long *)((char *)values + number->offset);
        const char *text = getenv(number->name);
        *value = number->absent;
        if (!text || !*text)
            continue;
        const char *end = parse_number(text, number->scale, value);
        if (end == text || end[strspn(end, " \t\r")])
            remark(&remarks->unreadable, number->name, strlen(number->name));
    }
}

/* Moves to the next word of a list, and returns its length, which is 0 at the end. */
static size_t next_word(const char **list, size_t length)
{
    *list += length;
    *list += strspn(*list, SEPARATORS);
    return strcspn(*list, SEPARATORS);
}

static uint64_t read_signals(const char *variable, struct remarks *remarks)
{
    const char *list = getenv(variable);
    uint64_t signals = 0;
    bool readable = true;
    for (size_t length = 0; list && (length = next_word(&list, length));) {
        long number;
        readable &=
            parse_number(list, 1, &number) == list + length && number >= -1 && number < NSIG;
        signals |= number == -1                  ? UINT64_MAX
                   : number > 0 && number < NSIG ? signal_bit((int)number)
                                                 : 0;
    }
    if (!readable)
        remark(&remarks->unreadable, variable, strlen(variable));
    return signals;
}

static uint32_t read_keywords(struct remarks *remarks, struct text *echo)
{
    const char *list = getenv(PREFIX "OPT");
    uint32_t options = 0;
    for (size_t length = 0; list && (length = next_word(&list, length));) {
        const struct keyword *keyword = keywords;
        while (keyword < keywords + COUNT(keywords) &&
               !is_among(keyword->spellings, list, length, true))
            keyword++;
        if (keyword == keywords + COUNT(keywords)) {
            remark(&remarks->unknown, list, length);
            continue;
        }
        options = (options & ~keyword->clears) | keyword->sets;
        char first[24];
        snprintf(first, sizeof first, "%s%.*s", echo->length ? "," : "",
                 (int)strcspn(keyword->spellings, " "), keyword->spellings);
        text_add(echo, first);
        if (keyword->ignored)
            remark(&remarks->ignored, keyword->ignored, strlen(keyword->ignored));
    }
    return options;
}

static void find_ignored_variables(struct remarks *remarks)
{
    for (char **variable = environ; variable && *variable; variable++) {
        size_t length = strcspn(*variable, "="), prefix = strlen(PREFIX);
        if (is_among(ignored_foreign_variables, *variable, length, false) ||
            (strncmp(*variable, PREFIX, prefix) == 0 &&
             is_among(ignored_variables, *variable + prefix, length - prefix, false)))
            remark(&remarks->ignored, *variable, length);
    }
}

static void tell_remarks(const struct remarks *remarks)
{
    const struct {
        const struct text *list;
        const char *opening;
    } parts[] = {{&remarks->unknown, "unknown in DR_HOOK_OPT: "},
                 {&remarks->unreadable, "not a number, and read as far as it is one (else as 0): "},
                 {&remarks->ignored, "ignored: "}};
    char bytes[1024];
    struct text line = {bytes, sizeof bytes - 1, 0};
    for (size_t i = 0; i < COUNT(parts); i++) {
        if (!parts[i].list->length)
            continue;
        text_add(&line, line.length ? "; " : "hookline: ");
        text_add(&line, parts[i].opening);
        text_add(&line, parts[i].list->bytes);
    }
    if (line.length) {
        bytes[line.length++] = '\n';
        text_print(&line);
    }
}

static void echo_options(const struct hook_options *options, const char *keyword_echo)
{
    dprintf(STDERR_FILENO, "[EC_DRHOOK:proc#%d] DR_HOOK_OPT=\"%s\"\n", options->proc, keyword_echo);
    for (const struct number *number = numbers; number < numbers + COUNT(numbers); number++) {
        long value = *(const long *)((const char *)&options->number + number->offset);
        dprintf(STDERR_FILENO,
                number->scale == 1 ? "[EC_DRHOOK:proc#%d] %s=%s%ld\n"
                                   : "[EC_DRHOOK:proc#%d] %s=%s%ld.%03ld\n",
                options->proc, number->name, value < 0 ? "-" : "", labs(value) / number->scale,
                labs(value) % number->scale);
    }
}

void hook_options_read(struct hook_options *options)
{
    char lists[4][256] = {""};
    struct remarks remarks = {{lists[0], sizeof lists[0], 0},
                              {lists[1], sizeof lists[1], 0},
                              {lists[2], sizeof lists[2], 0}};
    int rank = launch_detect().rank;
    const char *init_signals = getenv(PREFIX "INIT_SIGNALS"), *profile = getenv(PREFIX "PROFILE");
    *options = (struct hook_options){.init_signals = !init_signals || init_signals[0] != '0',
                                     .profile = profile && *profile ? profile : NULL,
                                     .proc = rank > 0 ? rank + 1 : 1};
    options->keywords = read_keywords(&remarks, &(struct text){lists[3], sizeof lists[3], 0});
    read_numbers(&options->number, &remarks);
    options->ignored_signals = read_signals(PREFIX "IGNORE_SIGNALS", &remarks);
    options->caught_signals = read_signals(PREFIX "CATCH_SIGNALS", &remarks);
    options->restored_signals = read_signals(PREFIX "RESTORE_DEFAULT_SIGNALS", &remarks);
    find_ignored_variables(&remarks);
    if (options->proc == 1 && !options->number.silent)
        tell_remarks(&remarks);
    if (hook_names_proc(options, options->number.show_process_options))
        echo_options(options, lists[3]);
}
