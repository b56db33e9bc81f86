/* What the parts of a comparison share. */
#ifndef HOOKLINE_COMPARE_STUDY_H
#define HOOKLINE_COMPARE_STUDY_H

#include "compare/comparison.h"
#include "compare/ledger.h"
#include "compare/quantities.h"
#include "compare/statistics.h"
#include "views/view.h"

struct studied_run {
    const char *name;
    enum side side;
    char *identity;
    char *flaw; /* why its figures are not those of a whole run, or NULL */
    size_t ranks;
    int threads;
    double sample_s;          /* the time that one sample stands for */
    double wall_s, starved_s; /* the second without a core, as a mean over threads */
    char *tool;               /* that measured it */
    bool imported, has_paths, paused, always_paused;
};

struct studied_quantity {
    struct quantity is;
    size_t holders[SIDE_COUNT]; /* how many runs have measured it */
};

/* Of one rank, over the runs of a side. */
struct rank_wait {
    double mean_s;
    uint64_t longest_ns;
    int for_rank; /* in the longest */
};

enum path_kind { PATH_CODE, PATH_REGION, PATH_WAITING };

struct study {
    const struct comparison_request *request;
    json_t *result;
    ARRAY(struct studied_run) runs; /* those of the base first */
    size_t run_counts[SIDE_COUNT];
    json_t *builds[SIDE_COUNT]; /* by module: its build ID, or "" if it has none or several */
    bool is_script;             /* the ranks are only a part of some command's work */
    bool mixes_tools;
    const char *mix_up; /* why the sides cannot be what the user meant, or NULL */
    bool is_flat;       /* some runs know call paths, and others do not */

    ARRAY(struct studied_quantity) quantities;
    struct text_numbering counters;
    double *zeros;        /* one for each run */
    struct ledger totals; /* has only row 0 */
    struct ledger functions, regions, waits;
    struct ledger inside; /* the routines within the chosen region */
    /* Its rows are numbered by `path_keys`: a parent, and one of its names with a path_kind. */
    struct ledger paths;
    struct pair_numbering path_keys;
    ARRAY(struct rank_wait) rank_waits[SIDE_COUNT];
    json_t *borrowed; /* has the functions of libc and the runtimes as its keys */
    json_t *inlined;  /* by function: the names of those whose work was added to its own */

    size_t judged;          /* a quantity */
    uint32_t judged_region; /* or NONE */
};

static inline const struct quantity *study_quantity(const struct study *study, size_t quantity)
{
    return &study->quantities.items[quantity].is;
}

static inline bool study_holds(const struct study *study, enum side side, size_t quantity)
{
    return study->quantities.items[quantity].holders[side] == study->run_counts[side];
}

static inline bool study_compares(const struct study *study, size_t quantity)
{
    return study_holds(study, BASE, quantity) && study_holds(study, NEW, quantity);
}

static inline bool study_has_repeats(const struct study *study)
{
    return study->runs.count > SIDE_COUNT;
}

static inline const struct studied_run *study_first_run(const struct study *study, enum side side)
{
    return &study->runs.items[side == BASE ? 0 : study->run_counts[BASE]];
}

static inline bool study_has_ranks(const struct study *study)
{
    return study_first_run(study, BASE)->ranks > 1 || study_first_run(study, NEW)->ranks > 1;
}

static inline const char *side_name(enum side side)
{
    return side == BASE ? "base" : "new";
}

static inline uint32_t path_parent(const struct study *study, uint32_t path)
{
    return (uint32_t)study->path_keys.keys.items[path].first;
}

static inline enum path_kind path_kind(const struct study *study, uint32_t path)
{
    return (enum path_kind)(study->path_keys.keys.items[path].second >> 32);
}

static inline const char *path_name(const struct study *study, uint32_t path)
{
    return ledger_name(&study->paths, (uint32_t)study->path_keys.keys.items[path].second);
}

#define STUDY_WARN(study, kind, ...)                                                               \
    notes_add(json_object_get((study)->result, "warnings"), kind, NOTE_LOUD, __VA_ARGS__)

/* The steps, in their order and a file each. */

/* Adds the run to `runs`, unless its side has it already. */
void survey_run(struct study *study, enum side side, const struct report *report);

/* Why the judged figure of some run is not that of a whole one, or NULL. The caller frees it. */
char *survey_find_obstacle(const struct study *study);

/* What the ledgers call a function. The caller frees it. */
char *matching_name(const struct study *study, const struct profile *profile,
                    const struct profile_function *function);
void matching_note_builds(struct study *study, enum side side, const struct profile *profile);

void reading_add_run(struct study *study, size_t run, const struct report *report);
void inlining_fold(struct study *study);

/* Sets `judged`, or complains. */
bool choice_make(struct study *study);

void likeness_describe(struct study *study);
void rows_describe(struct study *study);
void paths_describe(struct study *study);
void gate_describe(struct study *study);
void lead_describe(struct study *study);

/* The quantity by which functions, or else regions, are best compared; NONE if there is none. */
size_t choice_of_cost(const struct study *study);

#endif
