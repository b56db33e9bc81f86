/* The call paths: those that changed as a list, and all as a tree. */
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "compare/change.h"
#include "compare/rows.h"

/* Beyond that, a path's name ends in "...": deep recursion would make the list quadratic. */
enum { NAMED_DEPTH = 32 };

/* Such frames would push the callers that tell paths apart out of a line. */
static bool starts_every_stack(const char *name)
{
    static const char *const starters[] = {
        "_start",  "__libc_start_main", "__libc_start_call_main", "start_thread", "clone", "clone3",
        "__clone", "__clone3"};
    for (size_t i = 0; i < COUNT_OF(starters); i++)
        if (strcmp(name, starters[i]) == 0)
            return true;
    return false;
}

static char *name_path(const struct study *study, const struct ledger *ledger, uint32_t path)
{
    bool may_matter = false;
    for (size_t quantity = 0; quantity < study->quantities.count && !may_matter; quantity++)
        may_matter = ledger_values(ledger, path, quantity) &&
                     change_of_row(study, ledger, path, quantity, 1).changed;
    /* Paths that are estimated from a graph shift with any change elsewhere. */
    if (!may_matter || !path || study->is_flat || !study->runs.items[0].has_paths)
        return NULL;
    char *name = NULL;
    size_t length;
    FILE *out = alloc_checked(open_memstream(&name, &length));
    for (int depth = 0; path && depth <= NAMED_DEPTH; path = path_parent(study, path), depth++)
        if (!depth || !starts_every_stack(path_name(study, path)))
            fprintf(out, "%s%s", depth ? " < " : "",
                    depth < NAMED_DEPTH ? path_name(study, path) : "...");
    fclose(out);
    return alloc_checked(name);
}

struct node {
    double self[SIDE_COUNT], total[SIDE_COUNT];
    bool changed;
    uint32_t index; /* among those that are kept */
};

static struct node *sum_nodes(const struct study *study, size_t quantity)
{
    size_t test_count = change_test_count(study, &study->paths, quantity);
    struct node *nodes = alloc_zeroed(study->path_keys.keys.count, sizeof *nodes);
    for (uint32_t path = (uint32_t)study->path_keys.keys.count; path-- > 0;) {
        struct change change = change_of_row(study, &study->paths, path, quantity, test_count);
        nodes[path].changed = change.changed;
        for (enum side side = BASE; side < SIDE_COUNT; side++) {
            nodes[path].self[side] = change.means[side];
            nodes[path].total[side] += change.means[side];
            if (path)
                nodes[path_parent(study, path)].total[side] += nodes[path].total[side];
        }
    }
    return nodes;
}

static json_t *describe_tree(const struct study *study, size_t quantity)
{
    static const char *const kinds[] = {"code", "region", "waiting"};
    struct node *nodes = sum_nodes(study, quantity);
    json_t *rows = json_array();
    for (uint32_t path = 0; path < study->path_keys.keys.count; path++) {
        struct node *node = &nodes[path];
        if (path && node->total[BASE] == 0 && node->total[NEW] == 0)
            continue;
        node->index = (uint32_t)json_array_size(rows);
        json_array_append_new(
            rows,
            json_pack("{so so ss sf sf sf sf sb}", "name", json_from_text(path_name(study, path)),
                      "parent",
                      path ? json_integer(nodes[path_parent(study, path)].index) : json_null(),
                      "kind", kinds[path_kind(study, path)], "base_self", node->self[BASE],
                      "new_self", node->self[NEW], "base_total", node->total[BASE], "new_total",
                      node->total[NEW], "changed", node->changed));
    }
    free(nodes);
    const struct quantity *is = study_quantity(study, quantity);
    return json_pack("{so ss so ss so}", "key", json_from_text(is->row_key), "unit",
                     unit_names[is->unit], "label", json_from_text(is->label), "basis",
                     basis_names[is->basis], "nodes", rows);
}

void paths_describe(struct study *study)
{
    size_t cost = study->judged >= Q_FIRST_COUNTER ? study->judged : choice_of_cost(study);
    cost = cost == Q_WORK || cost == NONE ? Q_TIME : cost;
    json_object_set_new(study->result, "paths", rows_of(study, &study->paths, name_path, cost));
    json_object_set_new(study->result, "tree", describe_tree(study, cost));
}
