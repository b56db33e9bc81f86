/* The start of parallel regions in LLVM's and Intel's runtime, through OpenMP 5's tool interface.
 * The standard fixes these few types and numbers, so its header is not needed to build. */
#include <stdint.h>
#include <stdlib.h>

#include "runtime/core/export.h"
#include "runtime/core/internal.h"

union tool_data {
    uint64_t value;
    void *pointer;
};

struct task_frame {
    union tool_data exit_frame, enter_frame;
};

typedef void any_function(void);
typedef any_function *entry_lookup(const char *name);

struct tool {
    int (*initialize)(entry_lookup *lookup, int device, union tool_data *data);
    void (*finalize)(union tool_data *data);
    union tool_data data;
};

enum { EVENT_PARALLEL_BEGIN = 3, EVENT_PARALLEL_END = 4, EVENT_IMPLICIT_TASK = 7, SCOPE_BEGIN = 1 };

/* The runtime gives the frame pointer of its entry point, where the caller's and the return address
 * lie. If they do not, this region was not started by a plain call. */
static void parallel_begin(union tool_data *task, const struct task_frame *frame,
                           union tool_data *parallel, unsigned threads, int flags, const void *code)
{
    (void)task, (void)threads, (void)flags;
    const uintptr_t *record = frame ? frame->enter_frame.pointer : NULL;
    parallel->pointer = record && code && record[1] == (uintptr_t)code
                            ? hookline_internal_team_open(
                                  (struct call_site){record[1], (uintptr_t)(record + 2), record[0]})
                            : NULL;
}

static void parallel_end(union tool_data *parallel, union tool_data *task, int flags,
                         const void *code)
{
    (void)task, (void)flags, (void)code;
    hookline_internal_team_close(parallel->pointer);
}

/* Thread 0 of a team is its starter, whose own stack goes on into the caller. */
static void implicit_task(int scope, union tool_data *parallel, union tool_data *task,
                          unsigned threads, unsigned index, int flags)
{
    (void)task, (void)threads, (void)flags;
    if (index != 0)
        hookline_internal_team_enter(scope == SCOPE_BEGIN && parallel ? parallel->pointer : NULL);
}

static int initialize(entry_lookup *lookup, int device, union tool_data *data)
{
    (void)device, (void)data;
    int (*set_callback)(int, any_function *) =
        (int (*)(int, any_function *))lookup("ompt_set_callback");
    if (!set_callback)
        return 0;
    set_callback(EVENT_PARALLEL_BEGIN, (any_function *)parallel_begin);
    set_callback(EVENT_PARALLEL_END, (any_function *)parallel_end);
    set_callback(EVENT_IMPLICIT_TASK, (any_function *)implicit_task);
    return 1;
}

static void finalize(union tool_data *data)
{
    (void)data;
}

/* There can be only one tool, and the user's goes first. Under ThreadSanitizer the runtime loads
 * its own, without which races would be reported that are none. */
EXPORT struct tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct tool ours = {initialize, finalize, {0}};
    __typeof__(ompt_start_tool) *next = dlsym(RTLD_NEXT, "ompt_start_tool");
    struct tool *theirs = next ? next(version, runtime) : NULL;
    bool yield = theirs || getenv("OMP_TOOL_LIBRARIES") || dlsym(RTLD_DEFAULT, "__tsan_init");
    dlerror(); /* the failed lookups are not the program's */
    return yield ? theirs : &ours;
}
