/* The packed arrays that profile.db holds for each process. */
#include <string.h>
#include <zstd.h>

#include "base/alloc.h"
#include "profile/call_arcs.h"
#include "profile/footprint.h"
#include "profile/packed.h"

static bool append_unpacked(char **items, size_t *bytes, size_t item_bytes, sqlite3_stmt *row)
{
    const void *blob = sqlite3_column_blob(row, 0);
    size_t blob_bytes = (size_t)sqlite3_column_bytes(row, 0);
    unsigned long long more = ZSTD_getFrameContentSize(blob, blob_bytes);
    if (more > UINT32_MAX || more % item_bytes)
        return false;
    *items = alloc_checked(realloc(*items, *bytes + more + 1));
    *bytes += more;
    static ZSTD_DCtx *unpacker; /* making one costs more than unpacking a rank */
    unpacker = unpacker ? unpacker : alloc_checked(ZSTD_createDCtx());
    return ZSTD_decompressDCtx(unpacker, *items + *bytes - more, more, blob, blob_bytes) == more;
}

/* Preparing a statement costs more than running it. */
static sqlite3_stmt *prepared(struct profile *profile, const char *query)
{
    ARRAY_EACH (known, &profile->statements)
        if (strcmp(sqlite3_sql(*known), query) == 0)
            return *known;
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(profile->database, query, -1, &statement, NULL) == SQLITE_OK)
        ARRAY_PUSH(&profile->statements, statement);
    return statement;
}

void *profile_unpack(struct profile *profile, const char *query,
                     const struct profile_process *process, size_t item_bytes, size_t *count)
{
    char *items = NULL;
    size_t bytes = 0;
    sqlite3_stmt *statement = prepared(profile, query);
    int status = SQLITE_ERROR;
    if (process)
        sqlite3_bind_int64(statement, 1, process->id);
    while (statement && (status = sqlite3_step(statement)) == SQLITE_ROW &&
           append_unpacked(&items, &bytes, item_bytes, statement))
        continue;
    sqlite3_reset(statement);
    profile->costs_damaged |= status != SQLITE_DONE;
    *count = status == SQLITE_DONE ? bytes / item_bytes : 0;
    return items;
}

bool profile_is_place(const struct profile *profile, const struct profile_process *process,
                      uint32_t context, uint32_t thread)
{
    return context != 0 && context < profile->contexts.count && thread < process->threads.count;
}

struct cost *profile_costs(struct profile *profile, const struct profile_process *process,
                           size_t *count)
{
    struct cost *costs = profile_unpack(profile, "SELECT costs FROM process_data WHERE process = ?",
                                        process, sizeof *costs, count);
    for (size_t i = 0; i < *count; i++)
        if (!profile_is_place(profile, process, costs[i].context, costs[i].thread))
            *count = 0, profile->costs_damaged = true;
    profile->costs_damaged |= !costs;
    return costs;
}

#define UNPACK_RESIDENT(column)                                                                    \
    (footprint.column.items =                                                                      \
         profile_unpack(profile, "SELECT " #column " FROM resident WHERE process = ?", process,    \
                        ARRAY_ITEM_BYTES(&footprint.column), &footprint.column.count))

struct profile_footprint profile_footprint(struct profile *profile,
                                           const struct profile_process *process)
{
    struct profile_footprint footprint = {0};
    if (!profile_has_table(profile, "resident"))
        return footprint;
    UNPACK_RESIDENT(points);
    UNPACK_RESIDENT(rises);
    UNPACK_RESIDENT(threads);
    for (size_t i = 1; i < footprint.points.count; i++)
        if (footprint.points.items[i].ns < footprint.points.items[i - 1].ns)
            footprint.points.items[i].ns = footprint.points.items[i - 1].ns;
    ARRAY_EACH (rise, &footprint.rises)
        if (rise->place >= profile->contexts.count)
            footprint.rises.count = 0, profile->costs_damaged = true;
    ARRAY_EACH (thread, &footprint.threads)
        if (thread->thread >= process->threads.count ||
            thread->own.deepest_sample >= profile->contexts.count)
            footprint.threads.count = 0, profile->costs_damaged = true;
    return footprint;
}

void profile_footprint_free(struct profile_footprint *footprint)
{
    free(footprint->points.items);
    free(footprint->rises.items);
    free(footprint->threads.items);
}

bool profile_has_table(const struct profile *profile, const char *name)
{
    return sqlite3_table_column_metadata(profile->database, NULL, name, NULL, NULL, NULL, NULL,
                                         NULL, NULL) == SQLITE_OK;
}

static bool is_arc_end(const struct profile *profile, const struct arc_end *end)
{
    return end->location == NO_LOCATION ||
           (end->location < profile->locations.count && end->module < profile->modules.count &&
            profile->modules.items[end->module].path);
}

struct stored_arc *profile_arcs(struct profile *profile, const struct profile_process *process,
                                size_t *count)
{
    *count = 0;
    if (!profile_has_table(profile, "call_arcs"))
        return NULL;
    struct stored_arc *arcs = profile_unpack(
        profile, "SELECT arcs FROM call_arcs WHERE process = ?", process, sizeof *arcs, count);
    for (size_t i = 0; i < *count; i++)
        if (!is_arc_end(profile, &arcs[i].caller) || !is_arc_end(profile, &arcs[i].callee) ||
            arcs[i].thread >= process->threads.count || arcs[i].source >= CALL_SOURCE_COUNT)
            *count = 0, profile->costs_damaged = true;
    return arcs;
}

struct profile_io profile_io(struct profile *profile, const struct profile_process *process)
{
    struct profile_io io = {0};
    size_t bytes;
    if (!profile_has_table(profile, "io"))
        return io;
    io.texts =
        profile_unpack(profile, "SELECT names FROM io WHERE process = ?", process, 1, &bytes);
    if (!bytes)
        return io;
    io.texts[bytes - 1] = '\0';
    for (char *name = io.texts; name < io.texts + bytes && *name; name += strlen(name) + 1)
        ARRAY_PUSH(&io.names, name);
    io.costs = profile_unpack(profile, "SELECT costs FROM io WHERE process = ?", process,
                              sizeof *io.costs, &io.count);
    for (size_t i = 0; i < io.count; i++)
        if (!profile_is_place(profile, process, io.costs[i].context, io.costs[i].thread) ||
            io.costs[i].name >= io.names.count || io.costs[i].operation >= IO_OPERATION_COUNT)
            io.count = 0, profile->costs_damaged = true;
    return io;
}

void profile_io_free(struct profile_io *io)
{
    free(io->costs);
    free(io->names.items);
    free(io->texts);
}

struct wait *profile_waits(struct profile *profile, const struct profile_process *process,
                           size_t *count)
{
    struct wait *waits = profile_unpack(profile, "SELECT waits FROM waits WHERE process = ?",
                                        process, sizeof *waits, count);
    for (size_t i = 0; i < *count; i++)
        if (!profile_is_place(profile, process, waits[i].context, waits[i].thread) ||
            waits[i].meanwhile >= profile->contexts.count || waits[i].reason >= WAIT_REASON_COUNT)
            *count = 0, profile->costs_damaged = true;
    return waits;
}

struct mpi_peer *profile_peers(struct profile *profile, const struct profile_process *process,
                               size_t *count)
{
    return profile_unpack(profile, "SELECT peers FROM mpi_peers WHERE process = ?", process,
                          sizeof(struct mpi_peer), count);
}
