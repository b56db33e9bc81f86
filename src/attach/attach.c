#include "attach/attach.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "arch/clock.h"
#include "attach/sampler.h"
#include "base/alloc.h"
#include "base/text.h"
#include "keeper/keeper.h"
#include "link/launch.h"
#include "store/run_notice.h"
#include "views/page.h"

struct attachment {
    struct recording recording;
    struct run_claim claim;
};

int attach_parse_pid(const char *word)
{
    char *end;
    long pid = strtol(word, &end, 10);
    return *word >= '0' && *word <= '9' && !*end && pid <= INT_MAX ? (int)pid : 0;
}

static bool save(void *context)
{
    struct attachment *attachment = context;
    static struct keeper writer;
    launch_node_name(writer.node);
    size_t bytes;
    void *body = recording_body(&attachment->recording, &bytes);
    struct packed_image image = records_pack(recording_info(&attachment->recording), body, bytes);
    char *path = alloc_format("%s/%s" RECORD_SUFFIX, attachment->claim.folder, writer.node);
    bool saved = records_write(&writer, path, &(packed_images){&image, 1, 1});
    if (!saved)
        complain("cannot write %s: %s; name another folder with -o", path, strerror(errno));
    free(path);
    free(image.stored);
    free(body);
    return saved;
}

static bool sample_and_save(struct attachment *attachment, uint64_t length_ns,
                            const struct settings *settings)
{
    struct recording *recording = &attachment->recording;
    const struct process_info *info = recording_info(recording);
    if (isatty(STDERR_FILENO))
        complain("sampling %s (process %d) for %s; Ctrl-C ends it early, and the process goes on",
                 info->program, info->pid, figure_time((double)length_ns).text);
    char *problem =
        sampler_run(recording, &(struct sampler_plan){.length_ns = length_ns,
                                                      .save_ns = settings->checkpoint_ns,
                                                      .save = save,
                                                      .context = attachment});
    if (problem) {
        complain("%s", problem);
        free(problem);
        return false;
    }
    recording_finish(recording);
    return save(attachment);
}

static char *record_in_new_run(struct attachment *attachment, uint64_t length_ns,
                               const struct settings *settings, char **name)
{
    const struct process_info *info = recording_info(&attachment->recording);
    char start_folder[PATH_MAX];
    if (!getcwd(start_folder, sizeof start_folder))
        start_folder[0] = '\0';
    struct run_claim *claim = &attachment->claim;
    *claim = (struct run_claim){.session = hash_word(info->started_epoch_ns, (uint64_t)getpid()),
                                .start_folder = start_folder,
                                .output = settings->output ? settings->output : "",
                                .program = info->program};
    run_claim(claim);
    /* No other node will follow it. */
    if (claim->signpost)
        unlink(claim->signpost);
    char *folder = NULL;
    if (claim->problem) {
        complain("%s with -o", claim->problem);
    } else if (sample_and_save(attachment, length_ns, settings)) {
        folder = alloc_text(claim->folder);
        *name = run_short_name(folder, start_folder);
    }
    run_claim_release(claim);
    *claim = (struct run_claim){0};
    return folder;
}

char *attach_record(int pid, uint64_t length_ns, const struct settings *settings, char **name)
{
    struct attachment attachment;
    sampler_hold_signals();
    char *problem = recording_open(&attachment.recording, pid, settings), *folder = NULL;
    if (problem)
        complain("%s", problem);
    else
        folder = record_in_new_run(&attachment, length_ns, settings, name);
    free(problem);
    recording_close(&attachment.recording);
    return folder;
}
