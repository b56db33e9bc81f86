#include "profile/call_arcs.h"

#include "base/alloc.h"

/* The query gives the indexes to mark. An older profile lacks the table, and gives none. */
static bool *read_marks(const struct profile *profile, const char *query, size_t count)
{
    bool *marks = alloc_zeroed(count, sizeof *marks);
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(profile->database, query, -1, &statement, NULL);
    while (statement && sqlite3_step(statement) == SQLITE_ROW) {
        uint64_t index = (uint64_t)sqlite3_column_int64(statement, 0);
        if (index < count)
            marks[index] = true;
    }
    sqlite3_finalize(statement);
    return marks;
}

bool *call_arcs_inlined(const struct profile *profile)
{
    return read_marks(profile, "SELECT function FROM inlined_functions", profile->functions.count);
}

static uint32_t innermost_function(const struct profile *profile, uint32_t location)
{
    return profile->frames.items[profile->locations.items[location].first_frame].function;
}

static uint32_t holding_function(const struct profile *profile, uint32_t location)
{
    const struct profile_location *at = &profile->locations.items[location];
    return profile->frames.items[at->first_frame + at->frame_count - 1].function;
}

static struct call_arc name_arc(const struct profile *profile, const struct stored_arc *stored)
{
    uint32_t from = stored->caller.location;
    bool has_caller = from != NO_LOCATION;
    /* A function that is inlined into code without hooks is called from the place of its hook. */
    bool from_own_hook =
        has_caller && stored->source == CALLS_FROM_HOOKS &&
        innermost_function(profile, from) == holding_function(profile, stored->callee.location);
    return (struct call_arc){
        .caller = has_caller ? holding_function(profile, from) : NONE,
        .inlined_caller = from_own_hook ? holding_function(profile, from)
                          : has_caller  ? innermost_function(profile, from)
                                        : NONE,
        .callee = holding_function(profile, stored->callee.location),
        .caller_module = has_caller ? stored->caller.module : NONE,
        .callee_module = stored->callee.module,
        .source = (enum call_source)stored->source,
        .caller_address = stored->caller.address,
        .callee_address = stored->callee.address,
    };
}

/* Going from a function into a piece of itself is no further call of it. */
static bool enters_piece(const bool *pieces, const struct stored_arc *stored)
{
    return stored->source == CALLS_FROM_PG && stored->callee.location != NO_LOCATION &&
           pieces[stored->callee.location];
}

static void add_arc(struct call_arcs *all, struct pair_numbering *keys,
                    const struct profile *profile, const struct stored_arc *stored)
{
    all->has_source[stored->source] = true;
    if (stored->callee.location == NO_LOCATION) {
        all->lost_calls += stored->count;
        return;
    }
    uint32_t number = pair_number(keys, (uint64_t)stored->source << 32 | stored->caller.location,
                                  stored->callee.location);
    ARRAY_EXTEND(&all->arcs, (size_t)number + 1);
    struct call_arc *arc = &all->arcs.items[number];
    uint64_t count = arc->count + stored->count;
    *arc = name_arc(profile, stored);
    arc->count = count;
}

static void drop_doubles(struct call_arcs *all, const struct profile *profile)
{
    bool *hooked = alloc_zeroed(profile->functions.count, sizeof *hooked);
    ARRAY_EACH (arc, &all->arcs)
        hooked[arc->callee] |= arc->source == CALLS_FROM_HOOKS;
    size_t kept = 0;
    ARRAY_EACH (arc, &all->arcs)
        if (arc->source == CALLS_FROM_HOOKS || !hooked[arc->callee])
            all->arcs.items[kept++] = *arc;
    all->arcs.count = kept;
    free(hooked);
}

struct call_arcs call_arcs_of(const struct selection *selection)
{
    struct call_arcs all = {0};
    struct pair_numbering keys = {0};
    const struct profile *profile = selection->profile;
    bool *pieces =
        read_marks(profile, "SELECT location FROM code_pieces", profile->locations.count);
    ARRAY_EACH (process, &selection->processes) {
        size_t count;
        struct stored_arc *stored = profile_arcs(selection->profile, *process, &count);
        for (size_t i = 0; i < count; i++)
            if (selection_has_thread(selection, stored[i].thread) &&
                !enters_piece(pieces, &stored[i]))
                add_arc(&all, &keys, profile, &stored[i]);
        free(stored);
    }
    pair_numbering_free(&keys);
    free(pieces);
    drop_doubles(&all, profile);
    return all;
}

void call_arcs_free(struct call_arcs *arcs)
{
    free(arcs->arcs.items);
}
