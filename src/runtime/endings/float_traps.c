#include "runtime/endings/float_traps.h"

#include <errno.h>

#include "link/plumbing.h"
#include "runtime/core/process.h"
#include "runtime/endings/last_words.h"
#include "runtime/endings/libraries.h"

/* Some are what the public functions reach by a tail call. dlopen runs the constructors of
 * libraries. */
static const char *const start_up_names[] = {
    "MPI_Init",  "MPI_Init_thread", "PMPI_Init",         "PMPI_Init_thread",
    "H5open",    "H5_init_library", "H5T__init_package", "H5T__init_native",
    "h5open_f_", "nc_initialize",   "nc_create",         "nc_open",
    "NC_create", "NC_open",         "nc_create_par",     "nc_open_par",
    "dlopen",
};

enum { START_UP_COUNT = sizeof start_up_names / sizeof *start_up_names };

static struct function_extent start_ups[START_UP_COUNT];
static bool enabled;
static _Thread_local bool stepping;

void float_traps_enable(void)
{
    if (plumbing_includes(program_invocation_short_name))
        return;
    for (size_t i = 0; i < START_UP_COUNT; i++)
        start_ups[i] = libraries_find_function(start_up_names[i]);
    enabled = arch_trap_float_errors();
    if (!enabled)
        arena_set_flag(&process.arena, PROCESS_NO_FLOAT_TRAPS);
}

static bool is_starting_up(const ucontext_t *context)
{
    struct ending_item *here = process_ensure_started() ? pages_alloc(sizeof *here) : NULL;
    if (!here)
        return false;
    last_words_draft(here, ENDING_NONE, context);
    bool found = false;
    for (size_t i = 0; i < START_UP_COUNT && !found; i++)
        found = last_words_pass_through(&here->stack, start_ups[i].start, start_ups[i].bytes);
    pages_free(here, sizeof *here);
    return found;
}

bool float_traps_excuse(int number, const siginfo_t *info, ucontext_t *context)
{
    if (number == SIGTRAP && stepping) {
        stepping = false;
        arch_end_untrapped_step(context);
        return true;
    }
    bool ours =
        info->si_code == FPE_FLTINV || info->si_code == FPE_FLTDIV || info->si_code == FPE_FLTOVF;
    if (!enabled || number != SIGFPE || !ours || !is_starting_up(context))
        return false;
    stepping = arch_begin_untrapped_step(context);
    return stepping;
}
