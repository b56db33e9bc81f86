#include "views/io_uses.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"

/* What a call stack says of the I/O at its end. */
struct origin {
    bool known, is_housekeeping;
    struct user_place place;
};

static bool matches(const char *pattern, const char *text)
{
    return text && fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static struct origin find_origin(const struct profile *profile, uint32_t leaf)
{
    bool in_mpi = false, in_mpi_transfer = false;
    enum module_role asker = ROLE_SYSTEM;
    bool from_start = false;
    for (uint32_t at = leaf; at; at = profile->contexts.items[at].parent) {
        const struct profile_function *function =
            profile_function_of(profile, profile->contexts.items[at].call);
        asker = asker == ROLE_SYSTEM ? profile_role(profile, function) : asker;
        /* What lies beneath a whole call is the program's own callback. */
        if (profile_role(profile, function) == ROLE_MPI ||
            (at == leaf && function->kind == FUNCTION_CALL && matches("MPI_*", function->name))) {
            in_mpi = true;
            in_mpi_transfer |= matches("*mpi_file_?(i)@(read|write)*", function->name);
        }
        from_start |= !strcmp(function->name, "_start");
    }
    struct user_place place = user_place_of(profile, leaf, false);
    if (from_start && !place.is_users)
        place = (struct user_place){.function = NONE, .caller = NONE, .region = place.region};
    return (struct origin){true, (in_mpi && !in_mpi_transfer) || asker == ROLE_HOOKLINE, place};
}

static bool is_chosen(const struct report *report, const struct io_use *use)
{
    return selection_has_thread(&report->selection, use->cost.thread) &&
           (!report->functions ||
            (use->place.function != NONE && report_wants_function(report, use->place.function)));
}

struct gathering {
    struct io_uses uses;
    struct origin *origins; /* by context */
    ARRAY(bool) is_users;   /* by name */
};

/* MPI opens the user's files and its own in the same calls. A file is the user's once the program
 * uses it itself, or has MPI read or write it. */
static void add_process(struct gathering *gathering, const struct report *report,
                        const struct profile_process *process)
{
    struct profile_io io = profile_io(report->selection.profile, process);
    for (size_t i = 0; i < io.count; i++) {
        struct io_cost *cost = &io.costs[i];
        struct origin *origin = &gathering->origins[cost->context];
        if (!origin->known)
            *origin = find_origin(report->profile, cost->context);
        cost->name = text_number(&gathering->uses.names, io.names.items[cost->name]);
        ARRAY_EXTEND(&gathering->is_users, (size_t)cost->name + 1);
        gathering->is_users.items[cost->name] |= !origin->is_housekeeping || cost->asynchronous;
    }
    for (size_t i = 0; i < io.count; i++) {
        struct io_use use = {io.costs[i], process, gathering->origins[io.costs[i].context].place};
        if (gathering->is_users.items[use.cost.name] && is_chosen(report, &use))
            ARRAY_PUSH(&gathering->uses.list, use);
    }
    profile_io_free(&io);
}

struct io_uses io_uses_gather(const struct report *report)
{
    struct gathering gathering = {
        .origins = alloc_zeroed(report->profile->contexts.count, sizeof *gathering.origins)};
    ARRAY_EACH (process, &report->selection.processes)
        add_process(&gathering, report, *process);
    free(gathering.is_users.items);
    free(gathering.origins);
    return gathering.uses;
}

void io_uses_free(struct io_uses *uses)
{
    free(uses->list.items);
    text_numbering_free(&uses->names);
}

char *io_uses_path(const struct io_uses *uses, uint32_t name)
{
    return alloc_format("%s%s", uses->names.texts.items[name] + 1,
                        io_uses_kind(uses, name) == IO_NAME_FOLDED ? "(other files)" : "");
}
