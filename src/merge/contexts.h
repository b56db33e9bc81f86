/* The one calling-context tree of a run, to which all processes add. A context is a location
 * beneath a parent; a location is an address in a module, a region, a marker, or a call that is
 * known by its name. */
#ifndef HOOKLINE_MERGE_CONTEXTS_H
#define HOOKLINE_MERGE_CONTEXTS_H

#include "base/numbering.h"
#include "format/frame.h"
#include "format/module.h"
#include "merge/database.h"
#include "profile/cost_sums.h"
#include "profile/module_role.h"

#define ROOT_CONTEXT 0
#define LOCATION_REGION UINT32_MAX
#define LOCATION_CALL (UINT32_MAX - 1)
#define LOCATION_MARKER (UINT32_MAX - 2)

struct merged_module {
    char *path;
    struct module_identity identity;
    enum module_role role;
    bool is_loader;
};

struct contexts {
    struct text_numbering paths, names;
    struct pair_numbering module_keys;
    ARRAY(struct merged_module) modules;
    struct pair_numbering locations; /* module and address, or one of the above and its number */
    ARRAY(bool) is_callee;           /* of counted calls; by location, as far as any is */
    struct pair_numbering tree;      /* parent and location; a context is its number plus one */
    ARRAY(uint64_t) cpu_ns;          /* of all processes; by context, as far as any has some */
    struct cost_summing rank_costs;  /* what tally_sum_costs would read back for all ranks */
};

uint32_t contexts_module(struct contexts *contexts, const char *path,
                         const struct module_identity *identity);
uint32_t contexts_code(struct contexts *contexts, uint32_t parent, uint32_t module,
                       uint64_t address);
uint32_t contexts_region(struct contexts *contexts, uint32_t parent, const char *name);
uint32_t contexts_call(struct contexts *contexts, uint32_t parent, const char *name);
uint32_t contexts_marker(struct contexts *contexts, uint32_t parent, enum frame_marker marker);

void contexts_mark_callee(struct contexts *contexts, uint32_t location);

void contexts_write(const struct contexts *contexts, struct database *database);
void contexts_free(struct contexts *contexts);

#endif
