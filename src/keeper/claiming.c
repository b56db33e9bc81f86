/* Claims the run folder. If its file system is slow, the job starts first and the claim follows. */
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "keeper/keeper.h"

struct claiming {
    struct errand errand;
    struct run_claim claim;
    bool without_files, without_source;
};

static void claim(struct errand *errand)
{
    struct claiming *claiming = (struct claiming *)errand;
    if (!claiming->without_files)
        run_claim(&claiming->claim);
    if (claiming->claim.folder && claiming->without_source)
        run_forbid_source(claiming->claim.folder);
    if (chdir("/") != 0)
        complain("cannot leave the current folder");
}

static void adopt_claim(struct keeper *keeper, struct errand *errand)
{
    keeper->claim = ((struct claiming *)errand)->claim;
    keeper->claim_is_pending = false;
    free(errand);
    ARRAY_EACH (watched, &keeper->watched)
        if (!(*watched)->done)
            claiming_inform(keeper, *watched);
    keeper->unsaved = keeper->finished.count;
    if (keeper->watched.count || keeper->unsaved)
        keeper->save_due_ns = 0;
    if (keeper->claim.problem && !watched_supervised(keeper))
        job_log_print(job_log_any(keeper), "nothing is recorded on %s: %s", keeper->node,
                      keeper->claim.problem);
}

void claiming_begin(struct keeper *keeper, bool without_files)
{
    struct claiming *claiming = alloc_zeroed(1, sizeof *claiming);
    *claiming = (struct claiming){.errand = {.work = claim, .finish = adopt_claim},
                                  .claim = keeper->claim,
                                  .without_files = without_files,
                                  .without_source = keeper->settings.without_source};
    keeper->claim_is_pending = true;
    errands_await(keeper, &claiming->errand, FILES_PATIENCE_NS);
}

void claiming_inform(const struct keeper *keeper, struct watched *watched)
{
    struct arena_header *header = watched->arena.header;
    if (keeper->claim.folder && !header->run_folder[0])
        snprintf(header->run_folder, sizeof header->run_folder, "%s", keeper->claim.folder);
}

const char *claiming_place(const struct keeper *keeper)
{
    const struct run_claim *claim = &keeper->claim;
    return claim->folder ? claim->folder : claim->output[0] ? claim->output : claim->start_folder;
}
