#include "compare/comparison.h"

#include "base/alloc.h"
#include "base/text.h"
#include "compare/study.h"

/* The report points into it, so it is never copied. */
struct open_run {
    struct profile profile;
    struct selection_request all;
    struct report report;
};

static bool open_run(struct open_run *run, const struct comparison_request *request,
                     const char *name)
{
    *run = (struct open_run){.report = {.profile = &run->profile, .run_name = name}};
    if (!request->open(&run->profile, name, request->context))
        return false;
    free(selection_make(&run->report.selection, &run->profile, &run->all));
    run->report.totals = selection_sum(&run->report.selection);
    if (!run->report.selection.processes.count)
        complain("%s has no recorded process to compare; hookline report says why", name);
    return run->report.selection.processes.count;
}

static void close_run(struct open_run *run)
{
    free(run->report.selection.processes.items);
    profile_close(&run->profile);
}

/* How names are matched depends on all builds, so those are looked at first. */
static bool survey_all(struct study *study)
{
    bool opened = true;
    for (enum side side = BASE; side < SIDE_COUNT; side++)
        for (size_t i = 0; opened && i < study->request->run_counts[side]; i++) {
            struct open_run run;
            if ((opened = open_run(&run, study->request, study->request->runs[side][i])))
                survey_run(study, side, &run.report);
            close_run(&run);
        }
    return opened;
}

#define LEDGERS(study)                                                                             \
    {                                                                                              \
        &(study)->totals, &(study)->functions, &(study)->regions, &(study)->waits,                 \
            &(study)->inside, &(study)->paths, NULL                                                \
    }

static bool read_all(struct study *study)
{
    struct ledger *ledgers[] = LEDGERS(study);
    for (struct ledger **ledger = ledgers; *ledger; ledger++)
        (*ledger)->run_count = study->runs.count;
    for (size_t i = 0; i < Q_FIRST_COUNTER; i++)
        ARRAY_ADD(&study->quantities)->is = fixed_quantities[i];
    study->zeros = alloc_zeroed(study->runs.count, sizeof *study->zeros);
    pair_number(&study->path_keys, NONE, text_number(&study->paths.names, "all"));
    bool opened = true;
    for (size_t i = 0; opened && i < study->runs.count; i++) {
        struct open_run run;
        if ((opened = open_run(&run, study->request, study->runs.items[i].name))) {
            study->runs.items[i].ranks = run.report.selection.processes.count;
            reading_add_run(study, i, &run.report);
        }
        close_run(&run);
    }
    return opened;
}

static void study_free(struct study *study)
{
    struct ledger *ledgers[] = LEDGERS(study);
    for (struct ledger **ledger = ledgers; *ledger; ledger++)
        ledger_free(*ledger);
    ARRAY_EACH (run, &study->runs) {
        free(run->identity);
        free(run->flaw);
        free(run->tool);
    }
    for (enum side side = BASE; side < SIDE_COUNT; side++) {
        json_decref(study->builds[side]);
        free(study->rank_waits[side].items);
    }
    free(study->runs.items);
    free(study->quantities.items);
    free(study->zeros);
    text_numbering_free(&study->counters);
    pair_numbering_free(&study->path_keys);
    json_decref(study->borrowed);
    json_decref(study->inlined);
    json_decref(study->result);
}

json_t *comparison_make(const struct comparison_request *request)
{
    struct study study = {.request = request,
                          .result = json_pack("{sn sn s[] sn sn s[] s[] s[] s[]}", "verdict",
                                              "judged", "lead", "noise", "gate", "warnings",
                                              "differences", "base", "new"),
                          .builds = {json_object(), json_object()},
                          .borrowed = json_object(),
                          .inlined = json_object(),
                          .judged_region = NONE};
    json_t *result = NULL;
    if (survey_all(&study) && read_all(&study) && choice_make(&study)) {
        likeness_describe(&study);
        inlining_fold(&study);
        gate_describe(&study);
        lead_describe(&study);
        rows_describe(&study);
        paths_describe(&study);
        result = json_incref(study.result);
    }
    study_free(&study);
    return result;
}
