/* Writes drhook.prof.N for a process that asked for it, however that process ended. */
#include <errno.h>

#include "base/alloc.h"
#include "base/text.h"
#include "exchange/drhook.h"
#include "keeper/keeper.h"

static char *in_folder(const char *folder, const char *name)
{
    return name[0] == '/' || !folder[0] ? alloc_text(name) : alloc_format("%s/%s", folder, name);
}

static void announce(const struct watched *watched, struct drhook_profile *profile,
                     const char *name)
{
    char *text;
    size_t length;
    FILE *out = alloc_checked(open_memstream(&text, &length));
    char *printable = text_printable(name);
    fprintf(out, "Writing profiling information of proc#1 into file '%s'\n", printable);
    drhook_print(out, profile, true);
    fclose(out);
    job_log_write(watched->log_descriptor, text);
    free(printable);
    free(text);
}

static char *name_of(const char *pattern, int proc, bool of_memory)
{
    char *stem = drhook_file_name(pattern, proc),
         *name = alloc_format("%s%s", stem, of_memory ? "-mem" : "");
    free(stem);
    return name;
}

struct profile_file {
    char *name, *fallback, *fallback_path; /* NULL if it is not wanted */
    bool saved, saved_elsewhere;
    int cause;
};

struct writing {
    struct errand errand;
    struct image image;
    struct drhook_profile profile;
    struct profile_file times, memory;
};

static void save(struct drhook_profile *profile, struct profile_file *file, bool of_memory)
{
    bool (*write)(struct drhook_profile *, const char *) =
        of_memory ? drhook_save_memory : drhook_save;
    const struct drhook_item *settings = &profile->settings;
    file->name = name_of(settings->pattern, profile->proc, of_memory);
    file->fallback = name_of("drhook.prof.%d", profile->proc, of_memory);
    file->fallback_path = in_folder(settings->start_folder, file->fallback);
    char *path = in_folder(settings->start_folder, file->name);
    file->saved = write(profile, path);
    file->cause = errno;
    file->saved_elsewhere = !file->saved && write(profile, file->fallback_path);
    free(path);
}

static void write_files(struct errand *errand)
{
    struct writing *writing = (struct writing *)errand;
    if (writing->profile.settings.options & (DRHOOK_WALL_PROFILE | DRHOOK_CPU_PROFILE))
        save(&writing->profile, &writing->times, false);
    if (writing->profile.settings.options & DRHOOK_MEMORY_PROFILE)
        save(&writing->profile, &writing->memory, true);
}

static void tell_of_failure(struct keeper *keeper, const struct watched *watched,
                            const struct profile_file *file)
{
    bool elsewhere = file->saved_elsewhere;
    if (file->name && !file->saved &&
        tracebacks_is_first_warning(keeper, watched, elsewhere ? "drhook fallback" : "drhook lost"))
        job_log_print(watched, "cannot write %s: %s; %s%s", file->name, strerror(file->cause),
                      elsewhere ? "the profile is in " : "the profile is lost",
                      elsewhere ? file->fallback_path : "");
}

static void free_names(struct profile_file *file)
{
    free(file->name);
    free(file->fallback);
    free(file->fallback_path);
}

static void finish(struct keeper *keeper, struct errand *errand)
{
    struct writing *writing = (struct writing *)errand;
    const struct profile_file *times = &writing->times;
    const struct watched *watched = watched_find(keeper, writing->image.info.pid);
    if (!watched || watched->log_descriptor < 0)
        watched = job_log_any(keeper);
    if (watched) {
        tell_of_failure(keeper, watched, times);
        if (writing->image.info.state != PROCESS_RUNNING && writing->profile.proc == 1 &&
            (times->saved || times->saved_elsewhere))
            announce(watched, &writing->profile, times->saved ? times->name : times->fallback);
        tell_of_failure(keeper, watched, &writing->memory);
    }
    free_names(&writing->times);
    free_names(&writing->memory);
    drhook_free(&writing->profile);
    image_free(&writing->image);
    free(writing);
}

void drhook_files_write(struct keeper *keeper, const struct watched *watched,
                        const struct process_info *info)
{
    if (!(info->flags & PROCESS_DRHOOK_PROFILE))
        return;
    struct writing *writing = alloc_zeroed(1, sizeof *writing);
    writing->errand = (struct errand){.work = write_files, .finish = finish};
    watched_unpack(keeper, watched, info, &writing->image);
    const struct drhook_item *item = image_item(&writing->image.process, STREAM_DRHOOK, 0);
    if (!item) {
        image_free(&writing->image);
        free(writing);
        return;
    }
    struct drhook_profile *profile = &writing->profile;
    drhook_from_image(profile, &writing->image, item);
    profile->settings.pattern[sizeof item->pattern - 1] = '\0';
    profile->settings.start_folder[sizeof item->start_folder - 1] = '\0';
    if (info->peak_resident_bytes > item->memory.peak_resident_bytes)
        profile->settings.memory.peak_resident_bytes = info->peak_resident_bytes;
    /* The first one's is announced in its log, which closes with a process that was killed. */
    errands_await(keeper, &writing->errand, profile->proc == 1 ? FILES_PATIENCE_NS : 0);
}
