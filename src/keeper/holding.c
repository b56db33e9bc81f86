/* Processes that wait for a debugger: which may, telling the user, and letting them go. */
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "keeper/keeper.h"
#include "store/run_notice.h"

static bool has_standing(const struct watched *watched, enum keeper_request request)
{
    return request == REQUEST_HOLD || watched->standing == STANDING_PROGRAM ||
           (request == REQUEST_HOLD_PROGRAM && watched->standing == STANDING_SCRIPTED);
}

static char *describe_crash(struct keeper *keeper, const struct watched *watched)
{
    const struct ending_item *ending =
        arena_find_item(&watched->arena, STREAM_ENDING, OWNER_PROCESS, 0);
    struct process_info info = watched->arena.header->info;
    if (ending) {
        info.state = ending->signal ? PROCESS_SIGNALLED : PROCESS_EXITED;
        info.exit_signal = ending->signal;
        info.exit_code = ending->exit_code & 0xff;
    }
    struct image image;
    watched_unpack(keeper, watched, &info, &image);
    thread_numbers threads = {0};
    thread_numbers_add(&threads, &image);
    json_t *described = ending_describe(&keeper->reader, &image, &threads);
    char *text = alloc_format(" at its crash (%s)", row_text(described, "label"));
    json_decref(described);
    free(threads.items);
    image_free(&image);
    return text;
}

static char *describe_next_step(const struct keeper *keeper, const struct process_info *info)
{
    if (!keeper->claim.folder)
        return alloc_format("gdb -p %d", info->pid);
    char *name = run_short_name(records_folder(keeper, info), keeper->claim.start_folder);
    char *step = alloc_format("hookline debug %s --rank %d, or hookline resume %s", name,
                              info->rank > 0 ? info->rank : 0, name);
    free(name);
    return step;
}

bool holding_begin(struct keeper *keeper, const struct watched *watched,
                   enum keeper_request request)
{
    if (!watched || watched->done || !has_standing(watched, request))
        return false;
    const struct process_info info = watched->arena.header->info;
    char *crash = info.held > HELD_AT_START ? describe_crash(keeper, watched) : NULL;
    char *step = describe_next_step(keeper, &info);
    job_log_print(watched, "rank %d (%.*s) waits for a debugger%s on host %s, PID %d. Next: %s",
                  info.rank > 0 ? info.rank : 0, (int)sizeof info.program, info.program,
                  crash ? crash : "", keeper->node, watched->pid, step);
    free(step);
    free(crash);
    return true;
}

void holding_release_all(const struct keeper *keeper)
{
    ARRAY_EACH (watched, &keeper->watched)
        if (!(*watched)->done)
            __atomic_store_n(&(*watched)->arena.header->info.held, HELD_NOT, __ATOMIC_RELEASE);
}
