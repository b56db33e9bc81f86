/* One hook, with all that may come with it. */
#include <drhook.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "runtime/core/process.h"
#include "runtime/drhook/hooks.h"
#include "runtime/regions/regions.h"

static void note_file(struct regions *regions, const struct region_step *step,
                      const struct hook_call *call)
{
    struct region_details *details = regions_details(regions, step);
    if (!details || details->file)
        return;
    size_t length = call->file_length == LENGTH_UNKNOWN ? strlen(call->file) : call->file_length,
           start = 0;
    while (length && call->file[length - 1] == ' ')
        length--;
    for (size_t i = 0; i < length; i++)
        start = call->file[i] == '/' || (call->file[i] == ' ' && i == start) ? i + 1 : start;
    if (length > start)
        stream_append_text(&regions->text_stream, call->file + start, length - start, NEED_NAMES,
                           &details->file);
}

static void note_size(struct regions *regions, const struct region_step *step, uint32_t size)
{
    struct region_details *details = regions_details(regions, step);
    if (!details || process_is_paused())
        return;
    details->least_size =
        details->sized_calls++ && details->least_size < size ? details->least_size : size;
    details->most_size = details->most_size > size ? details->most_size : size;
    details->total_size += size;
}

/* What DR_HOOK_FUNCENTER, the timeline and their like ask to see of each hook. */
static void show(char mark, const char *name)
{
    const struct hook_numbers *number = &hooks.options.number;
    if (hooks.options.keywords & DRHOOK_MEMORY_PROFILE)
        hook_memory_profile_note(mark == '>');
    long logged = mark == '>' ? number->funcenter : number->funcexit;
    if (logged && logged == hooks_thread_number()) {
        char bytes[1200];
        struct drhook_memory memory = hook_memory_read();
        int length =
            snprintf(bytes, sizeof bytes, "<%c> %d %ld %s %llu %llu\n", mark == '>' ? 'e' : 'x',
                     hooks.options.proc, logged, name, (unsigned long long)memory.heap_bytes,
                     (unsigned long long)memory.stack_bytes);
        hook_write(6, &(struct text){bytes, sizeof bytes, (size_t)length});
    }
    if (mark == '>' && number->calltrace && hooks.options.keywords & DRHOOK_CALL_PATHS)
        hook_call_tree_print(0, 0);
    hook_timeline_check(mark, name);
}

static void enter(const struct hook_call *call)
{
    const struct region_step *step = regions_begin(call->name, call->name_length);
    if (!step)
        return;
    struct regions *regions = regions_of_thread();
    memcpy(call->handle, &step->name_offset, sizeof step->name_offset);
    if (call->file && call->file_length)
        note_file(regions, step, call);
    if (hooks.watched)
        show('>', region_step_name(regions, step));
}

static void tell_mismatch(const char *left, const char *innermost)
{
    static atomic_bool told;
    char bytes[sizeof process.arena.header->warning / 2];
    struct text text = {bytes, sizeof bytes, 0};
    const char *parts[] = {
        "Dr.Hook region '", left,
        "' is left, but ",  *innermost ? "the innermost open one is '" : "none is open",
        innermost,          *innermost ? "'" : ""};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        text_add_printable(&text, parts[i]);
    if (hooks.options.number.strict_regions)
        drhook_abort(__FILE__, __LINE__, bytes);
    text_add(&text, "; the program goes on");
    arena_set_flag(&process.arena, PROCESS_TOLD_UNBALANCED);
    if (!atomic_exchange(&told, true))
        process_warn_once_a_job(bytes);
}

/* The handle decides. One that threads share, or that was never set, falls back on the name. */
static void leave(const struct hook_call *call)
{
    struct regions *regions = regions_for_ending();
    if (!regions)
        return;
    uint32_t handle;
    memcpy(&handle, call->handle, sizeof handle);
    struct region_step **open = regions_find_open(regions, handle);
    if (open != regions->top &&
        region_step_has_name(regions, *regions->top, call->name, call->name_length))
        open = regions->top;
    if (!open)
        open = regions_find_named(regions, call->name, call->name_length);
    if (!open && process.arena.header->info.flags & PROCESS_FORKED)
        return;
    const char *innermost =
        regions->top > regions->stack ? region_step_name(regions, *regions->top) : "";
    bool has_name = open && *open != &regions->dropped;
    if (open != regions->top || (hooks.options.number.strict_regions && has_name)) {
        const char *given = region_names_find(regions, call->name, call->name_length)->text;
        if (open != regions->top || strcasecmp(innermost, given) != 0)
            tell_mismatch(open && open != regions->top ? region_step_name(regions, *open) : given,
                          innermost);
    }
    if (!open)
        return;
    const struct region_step *step = *open;
    if (hooks.watched)
        show('<', region_step_name(regions, step));
    regions_close(regions, open);
    if (call->size > 0)
        note_size(regions, step, (uint32_t)call->size);
}

void hook_slowly(const struct hook_call *call)
{
    if (!hooks_thread_ready && !hooks_prepare_thread())
        return;
    int saved_errno = errno;
    if (call->which == 0)
        enter(call);
    if (hooks.watched && (call->which == 0 || call->which == 1))
        hook_watches_check(call->which ? "on leaving" : "on entering", call->name,
                           call->name_length == LENGTH_UNKNOWN ? (uint32_t)strlen(call->name)
                                                               : call->name_length,
                           true);
    if (call->which == 1)
        leave(call);
    errno = saved_errno;
}
