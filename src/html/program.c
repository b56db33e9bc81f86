/* The functions and call paths, as web/program.js describes them. */
#include <string.h>

#include "html/columns.h"
#include "html/writers.h"
#include "profile/user_place.h"

static json_int_t number_or_none(uint32_t number)
{
    return number == NONE ? -1 : (json_int_t)number;
}

static json_int_t file_number(struct text_numbering *files, const char *file)
{
    return file ? (json_int_t)text_number(files, file) : -1;
}

static const char *role_of(const struct profile *profile, const struct profile_function *function)
{
    enum module_role role = profile_role(profile, function);
    if (function->kind == FUNCTION_REGION || function->kind == FUNCTION_MARKER)
        return "idle";
    if (role == ROLE_MPI || strncmp(function->name, "MPI_", 4) == 0)
        return "mpi";
    if (role == ROLE_OPENMP || strncmp(function->name, "OpenMP", 6) == 0)
        return "openmp";
    return role == ROLE_USER ? "user" : "library";
}

static json_t *make_functions(const struct profile *profile, struct text_numbering *files)
{
    json_t *table = COLUMNS("kind", "module", "file", "line", "name", "role");
    ARRAY_EACH (function, &profile->functions) {
        COLUMNS_ADD(table, function->kind, number_or_none(function->module),
                    file_number(files, function->file), function->line);
        json_array_append_new(json_object_get(table, "name"), json_from_text(function->name));
        json_array_append_new(json_object_get(table, "role"),
                              json_string(role_of(profile, function)));
    }
    return table;
}

static json_t *make_contexts(const struct profile *profile)
{
    json_t *table = COLUMNS("parent", "location", "call", "owner");
    for (uint32_t i = 0; i < profile->contexts.count; i++) {
        const struct profile_context *context = &profile->contexts.items[i];
        COLUMNS_ADD(table, number_or_none(context->parent), number_or_none(context->location),
                    context->call,
                    number_or_none(i ? user_place_of(profile, i, false).function : NONE));
    }
    return table;
}

json_t *html_program(const struct html_request *request)
{
    const struct profile *profile = request->report->profile;
    struct text_numbering files = {0};
    json_t *functions = make_functions(profile, &files), *paths = json_array(),
           *modules = json_array(), *frames = COLUMNS("function", "file", "line"),
           *locations = COLUMNS("first_frame", "frame_count"),
           *calls = COLUMNS("parent", "function");
    ARRAY_EACH (frame, &profile->frames)
        COLUMNS_ADD(frames, frame->function, file_number(&files, frame->file), frame->line);
    ARRAY_EACH (location, &profile->locations)
        COLUMNS_ADD(locations, location->first_frame, location->frame_count);
    ARRAY_EACH (call, &profile->calls)
        COLUMNS_ADD(calls, number_or_none(call->parent), number_or_none(call->function));
    ARRAY_EACH (module, &profile->modules)
        json_array_append_new(modules, json_from_text(module->path));
    ARRAY_EACH (path, &files.texts)
        json_array_append_new(paths, json_from_text(*path));
    text_numbering_free(&files);
    return json_pack("{so so so so so so so}", "modules", modules, "files", paths, "functions",
                     functions, "frames", frames, "locations", locations, "contexts",
                     make_contexts(profile), "calls", calls);
}
