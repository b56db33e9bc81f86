#include "import/writer.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "merge/database.h"
#include "merge/sql_views.h"
#include "store/run_folder.h"

#define ABSENT NUMBER_IF(false, 0)
#define NUMBER_IF_ANY(number) NUMBER_IF(number, number)

static struct value path_value(struct database *database, struct text_numbering *paths,
                               const char *path)
{
    if (!path)
        return ABSENT;
    size_t known = paths->texts.count;
    struct value number = NUMBER(text_number(paths, path));
    if (paths->texts.count > known)
        DATABASE_INSERT(database, "files", number, TEXT(path));
    return number;
}

static void write_locations(struct database *database, const struct builder *builder,
                            struct text_numbering *paths)
{
    for (uint32_t id = 0; id < builder->locations.count; id++) {
        const struct built_location *location = &builder->locations.items[id];
        uint32_t module = builder_module_of(builder, id);
        DATABASE_INSERT(database, "locations", NUMBER(id), NUMBER_IF(module != NONE, module),
                        NUMBER_IF_ANY(location->address));
        for (uint32_t depth = 0; depth < location->frame_count; depth++) {
            const struct profile_frame *frame =
                &builder->frames.items[location->first_frame + depth];
            DATABASE_INSERT(database, "frames", NUMBER(id), NUMBER(depth), NUMBER(frame->function),
                            path_value(database, paths, frame->file), NUMBER_IF_ANY(frame->line));
        }
    }
}

static void write_names(struct database *database, const struct builder *builder)
{
    struct text_numbering paths = {0};
    for (size_t id = 0; id < builder->modules.texts.count; id++)
        DATABASE_INSERT(database, "modules", NUMBER(id), TEXT(builder->modules.texts.items[id]),
                        ABSENT, NUMBER(builder->module_states.items[id]));
    for (size_t id = 0; id < builder->functions.count; id++) {
        const struct built_function *function = &builder->functions.items[id];
        DATABASE_INSERT(
            database, "functions", NUMBER(id), TEXT(function->name), NUMBER(function->kind),
            NUMBER_IF(function->module != NONE, function->module),
            path_value(database, &paths, function->file), NUMBER_IF_ANY(function->line));
    }
    write_locations(database, builder, &paths);
    for (size_t i = 0; i < builder->contexts.keys.count; i++) {
        const struct number_pair *key = &builder->contexts.keys.items[i];
        DATABASE_INSERT(database, "contexts", NUMBER(i + 1), NUMBER(key->first),
                        NUMBER(key->second));
    }
    text_numbering_free(&paths);
}

static struct cpu_time cpu_time_of(const struct built_process *process)
{
    struct cpu_time cpu = {0};
    ARRAY_EACH (cost, &process->costs) {
        cpu.user_ns += cost->metric == METRIC_USER_NS ? cost->value : 0;
        cpu.system_ns += cost->metric == METRIC_SYSTEM_NS ? cost->value : 0;
    }
    return cpu_time_ns(process->cpu) ? process->cpu : cpu;
}

static void write_threads(struct database *database, const struct built_process *process, size_t id,
                          uint32_t holds)
{
    bool has_samples = holds & HOLDS_SAMPLES;
    for (size_t number = 0; number < process->threads.count; number++) {
        const struct profile_thread *thread = &process->threads.items[number];
        DATABASE_INSERT(database, "threads", NUMBER(id), NUMBER(number), NUMBER(thread->working),
                        NUMBER_IF_ANY(thread->wall_ns),
                        NUMBER_IF(holds & HOLDS_CPU_TIME, thread->cpu_ns),
                        NUMBER_IF(holds & HOLDS_FUNCTION_TIMES, thread->sampled_ns),
                        NUMBER_IF(has_samples, thread->samples),
                        NUMBER_IF(has_samples, thread->whole_samples), ABSENT);
    }
}

static void write_process(struct database *database, const struct built_process *process, size_t id,
                          uint32_t holds)
{
    struct cpu_time cpu = cpu_time_of(process);
    uint32_t flags = (holds & HOLDS_REGIONS ? PROCESS_HAS_REGIONS : 0) |
                     (holds & HOLDS_EVENTS ? PROCESS_HAS_COUNTERS : 0);
    const ARRAY(struct timed_sample) no_timeline = {0};
    DATABASE_INSERT(database, "processes", NUMBER(id), NUMBER(process->rank), TEXT(process->node),
                    NUMBER_IF_ANY(process->pid), TEXT(process->program), TEXT(process->command),
                    NUMBER_IF_ANY(process->started_epoch_ns),
                    NUMBER_IF(holds & HOLDS_WALL_TIME, process->wall_ns),
                    NUMBER_IF(holds & HOLDS_CPU_TIME, cpu.user_ns),
                    NUMBER_IF(holds & HOLDS_SYSTEM_TIME, cpu.system_ns), NUMBER(PROCESS_EXITED),
                    ABSENT, NUMBER(flags), NUMBER_IF_ANY(process->peak_resident_bytes), ABSENT,
                    NUMBER_IF_ANY(process->sample_period_ns));
    write_threads(database, process, id, holds);
    DATABASE_INSERT(database, "process_data", NUMBER(id), PACKED(&process->costs),
                    PACKED(&no_timeline));
    if (process->arcs.count)
        DATABASE_INSERT(database, "call_arcs", NUMBER(id), PACKED(&process->arcs));
}

static void write_origin(struct database *database, const struct builder *builder,
                         const struct import_format *format)
{
    DATABASE_INSERT(database, "run", TEXT(HOOKLINE_VERSION), NUMBER(builder->expected_ranks),
                    ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT);
    DATABASE_INSERT(database, "origin", TEXT(format->name), TEXT(format->tool));
    for (unsigned bit = 0; bit < HOLDING_COUNT; bit++)
        if (builder->holds >> bit & 1)
            DATABASE_INSERT(database, "origin_holds", TEXT(holding_names[bit]));
    ARRAY_EACH (note, &builder->notes.texts)
        DATABASE_INSERT(database, "origin_notes", TEXT(*note), NUMBER(false));
    ARRAY_EACH (warning, &builder->warnings.texts)
        DATABASE_INSERT(database, "origin_notes", TEXT(*warning), NUMBER(true));
}

static char *write_profile(const struct builder *builder, const struct import_format *format,
                           const char *path)
{
    struct database database;
    database_create(&database, path);
    write_origin(&database, builder, format);
    write_names(&database, builder);
    for (size_t id = 0; id < builder->processes.count; id++)
        write_process(&database, &builder->processes.items[id], id, builder->holds);
    char *problem = database_finish(&database);
    return problem ? problem : sql_views_add(path, NULL);
}

char *import_write(const struct builder *builder, const struct import_format *format,
                   const char *folder)
{
    char *draft = file_draft_path(folder), *path = alloc_format("%s/" PROFILE_FILE, draft);
    /* A draft that a kill leaves behind must not pass for a run. */
    char *unfinished = alloc_format("%s.part", path);
    file_make_parents(draft);
    char *problem = mkdir(draft, 0777) == 0 ? write_profile(builder, format, unfinished)
                                            : alloc_text(strerror(errno));
    if (!problem && (rename(unfinished, path) != 0 || rename(draft, folder) != 0))
        problem = alloc_text(strerror(errno));
    unlink(unfinished);
    unlink(path);
    rmdir(draft);
    free(unfinished);
    free(path);
    free(draft);
    return problem;
}
