/* The options of a recording. Each is a flag of `hookline run` and an environment variable, and is
 * declared once, in the table that drives parsing and help. Not for signal handlers. */
#ifndef HOOKLINE_LINK_SETTINGS_H
#define HOOKLINE_LINK_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SWITCH_VARIABLE "HOOKLINE"
#define OUTPUT_VARIABLE "HOOKLINE_OUTPUT"

enum heap_mode { HEAP_SAMPLED, HEAP_EXACT, HEAP_OFF };

struct settings {
    const char *output;   /* points into the environment, or is NULL */
    const char *counters; /* the same */
    uint64_t rate_hz;
    uint64_t memory_limit_bytes;
    uint64_t checkpoint_ns;
    uint64_t summary_wait_ns;
    uint64_t hang_after_ns;
    bool kill_on_hang;
    uint64_t start_after_ns;
    enum heap_mode heap;
    bool start_paused;
    bool without_io;
    bool timer_only;
    bool quiet;
    bool trap_float_errors;
};

/* How an option looks on a command line. */
struct option_text {
    const char *name;
    char letter;
    const char *value; /* what the value is called in the help; NULL if it takes none */
    const char *help;
};

struct setting {
    struct option_text option;
    const char *variable;
    const char *expected;
    bool (*parse)(const char *text, struct settings *settings);
};

extern const struct setting setting_table[];
extern const size_t setting_count;

/* A variable that cannot be read keeps its default. Returns the first such setting, or NULL. */
const struct setting *settings_from_environment(struct settings *settings);

/* Whether the variable is set, and to something else than 0, no, off or false. */
bool settings_switch_is_on(const char *variable);

#endif
