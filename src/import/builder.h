/* A run that is being put together from other tools' files. A zeroed one is empty. Whatever gives
 * a number gives the same one for the same arguments, and copies its texts. */
#ifndef HOOKLINE_IMPORT_BUILDER_H
#define HOOKLINE_IMPORT_BUILDER_H

#include "import/input.h"
#include "profile/profile.h"

#define BUILDER_ROOT 0 /* the context */

enum { BUILDER_THREAD_LIMIT = NO_THREAD, BUILDER_RANK_LIMIT = 1 << 24 };

/* A reader fills in what its format holds, and leaves the rest. */
struct built_process {
    int rank; /* from 0. If it stays NO_RANK, processes are numbered in the order they came */
    int pid;
    const char *node, *program, *command; /* from builder_text */
    uint64_t started_epoch_ns, wall_ns, peak_resident_bytes, sample_period_ns;
    struct cpu_time cpu;                  /* if it stays 0, the sum of the costs */
    ARRAY(struct profile_thread) threads; /* builder_cost adds them, with CPU time and samples */
    ARRAY(struct cost) costs;
    ARRAY(struct stored_arc) arcs;
    const char *place; /* the file and line where it begins */
};

struct built_function {
    const char *name;
    enum function_kind kind;
    uint32_t module;  /* or NONE */
    const char *file; /* or NULL */
    uint32_t line;
};

struct built_location {
    uint64_t address;
    uint32_t first_frame, frame_count;
};

struct builder {
    const char *executable; /* of --exe, or NULL */
    bool accepts_partial;   /* --partial */
    uint32_t holds;         /* readers add each enum profile_holding that they find */
    int expected_ranks;     /* if the files say */
    ARRAY(struct built_process) processes;
    ARRAY(enum symbols_state) module_states; /* by module; SYMBOLS_WITH_LINES at first */
    struct text_numbering notes, warnings;
    size_t files_passed_over;    /* they belong to the tool, but hold nothing to import */
    const char *event_list;      /* on which all of callgrind's files must agree */
    struct pair_numbering parts; /* of callgrind's: a process and thread, and a dump */

    struct text_numbering texts, modules;
    struct pair_numbering function_keys, frame_keys, location_keys;
    struct pair_numbering contexts; /* parent and location; a context is its number plus one */
    ARRAY(struct built_function) functions;
    ARRAY(struct profile_frame) frames;
    ARRAY(struct built_location) locations;
};

void builder_free(struct builder *builder);
void built_process_free(struct built_process *process);

/* A copy that lasts as long as the builder. Equal texts give equal pointers, and NULL gives NULL.
 */
const char *builder_text(struct builder *builder, const char *text);

/* A sentence that reports of the run will show among their notes, once however often it is added.
 */
void builder_note(struct builder *builder, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The same for one that changes how the figures must be read, and so stands above every view. */
void builder_warn(struct builder *builder, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Begins one at the input's last line. Earlier pointers to processes go stale. */
struct built_process *builder_process(struct builder *builder, const struct input *input);

uint32_t builder_module(struct builder *builder, const char *path);

/* Known by its name, kind, module and file. The first line that is not 0 stays. */
uint32_t builder_function(struct builder *builder, struct built_function function);

/* Its frames, at least one: inlined functions, innermost first, then the one that holds them. A
 * frame's file may be NULL, and its line and the link-time address may be 0. */
uint32_t builder_location(struct builder *builder, uint64_t address,
                          const struct profile_frame *frames, size_t frame_count);

uint32_t builder_context(struct builder *builder, uint32_t parent, uint32_t location);

/* The context of something that is only a name: a region, a marker or a FUNCTION_CALL. */
uint32_t builder_named_context(struct builder *builder, uint32_t parent, enum function_kind kind,
                               const char *name);

/* The thread is below BUILDER_THREAD_LIMIT, and the context is not the root. Costs add up. */
void builder_cost(struct built_process *process, uint32_t thread, uint32_t context,
                  enum metric metric, uint64_t value);

/* Says that a thread counted an event, such as Ir. Call it once for each, in the order to show. */
void builder_counter(struct builder *builder, struct built_process *process, uint32_t thread,
                     const char *event);

/* An exact count of such an event in a context itself. */
void builder_events(struct builder *builder, struct built_process *process, uint32_t thread,
                    uint32_t context, const char *event, uint64_t count);

/* Calls between two locations whose functions have modules. The caller may be NO_LOCATION. */
void builder_arc(const struct builder *builder, struct built_process *process, uint32_t thread,
                 uint32_t caller, uint32_t callee, uint64_t count);

/* Of the function that holds a location, or NONE. */
uint32_t builder_module_of(const struct builder *builder, uint32_t location);

#endif
