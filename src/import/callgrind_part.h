/* One part of a callgrind file: one dump of one thread. */
#ifndef HOOKLINE_IMPORT_CALLGRIND_PART_H
#define HOOKLINE_IMPORT_CALLGRIND_PART_H

#include "import/builder.h"
#include "import/call_graph.h"

/* More than Valgrind has. Only the first COUNTER_LIMIT are kept. */
enum { CALLGRIND_EVENT_LIMIT = 64 };
enum { CALLGRIND_POSITION_LIMIT = 3 };

enum callgrind_creator { CREATOR_OTHER, CREATOR_VALGRIND, CREATOR_HOOKLINE };

struct callgrind_header {
    enum callgrind_creator creator;
    const char *command; /* from builder_text, or NULL */
    uint64_t pid, part, thread;
    int rank; /* or NO_RANK */
    size_t position_count;
    bool has_lines;                            /* as the last of the positions */
    const char *events[CALLGRIND_EVENT_LIMIT]; /* from builder_text */
    size_t event_count;
};

enum alias_kind { ALIAS_OBJECT, ALIAS_FILE, ALIAS_FUNCTION, ALIAS_KIND_COUNT };

/* What numbers such as (12) stand for. They hold from part to part. A zeroed one is empty. */
struct callgrind_aliases {
    struct text_numbering texts;
    struct pair_numbering keys;
    ARRAY(uint32_t) text_of_key;
};

struct callgrind_part {
    struct call_graph graph; /* with names as the file spells them */
    uint64_t sums[CALLGRIND_EVENT_LIMIT], summary[CALLGRIND_EVENT_LIMIT];
};

/* Reads from after the `events:` line to the end of the part. False after input_fail. Either way
 * the caller frees the graph. */
bool callgrind_part_read(struct callgrind_part *part, struct input *input,
                         const struct callgrind_header *header, struct callgrind_aliases *aliases);

/* What follows `key` and any blanks, or NULL if the line does not begin with it. */
const char *callgrind_value(const char *line, const char *key);

/* Takes a decimal or hexadecimal number, and the blanks after it. */
bool callgrind_number(const char **text, uint64_t *number);

#define CALLGRIND_MAGIC "# callgrind format"

/* The ends of messages. */
#define DAMAGED "; the file is damaged, so copy or make it again"
#define CUT "; it was cut short, or its program was killed, so copy or make it again"

#endif
