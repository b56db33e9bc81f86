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

static void save(struct keeper *keeper, const struct watched *watched,
                 struct drhook_profile *profile, bool of_memory, bool final)
{
    bool (*write)(struct drhook_profile *, const char *) =
        of_memory ? drhook_save_memory : drhook_save;
    const struct drhook_item *settings = &profile->settings;
    char *name = name_of(settings->pattern, profile->proc, of_memory),
         *path = in_folder(settings->start_folder, name);
    char *fallback = name_of("drhook.prof.%d", profile->proc, of_memory),
         *fallback_path = in_folder(settings->start_folder, fallback);
    bool saved = write(profile, path);
    int cause = errno;
    bool saved_elsewhere = !saved && write(profile, fallback_path);
    if (!saved && tracebacks_is_first_warning(keeper, watched,
                                              saved_elsewhere ? "drhook fallback" : "drhook lost"))
        job_log_print(watched, "cannot write %s: %s; %s%s", name, strerror(cause),
                      saved_elsewhere ? "the profile is in " : "the profile is lost",
                      saved_elsewhere ? fallback_path : "");
    if (final && !of_memory && profile->proc == 1 && (saved || saved_elsewhere) &&
        watched->log_descriptor >= 0)
        announce(watched, profile, saved ? name : fallback);
    free(fallback_path);
    free(fallback);
    free(path);
    free(name);
}

void drhook_files_write(struct keeper *keeper, const struct watched *watched,
                        const struct process_info *info)
{
    if (!(info->flags & PROCESS_DRHOOK_PROFILE))
        return;
    struct image image;
    watched_unpack(keeper, watched, info, &image);
    const struct drhook_item *item = image_item(&image.process, STREAM_DRHOOK, 0);
    if (item) {
        struct drhook_profile profile;
        drhook_from_image(&profile, &image, item);
        profile.settings.pattern[sizeof item->pattern - 1] = '\0';
        profile.settings.start_folder[sizeof item->start_folder - 1] = '\0';
        if (info->peak_resident_bytes > item->memory.peak_resident_bytes)
            profile.settings.memory.peak_resident_bytes = info->peak_resident_bytes;
        bool final = info->state != PROCESS_RUNNING;
        if (item->options & (DRHOOK_WALL_PROFILE | DRHOOK_CPU_PROFILE))
            save(keeper, watched, &profile, false, final);
        if (item->options & DRHOOK_MEMORY_PROFILE)
            save(keeper, watched, &profile, true, final);
        drhook_free(&profile);
    }
    image_free(&image);
}
