#include "merge/contexts.h"

#include "format/hash.h"

uint32_t contexts_module(struct contexts *contexts, const char *path,
                         const struct module_identity *identity)
{
    uint32_t path_number = text_number(&contexts->paths, path);
    uint32_t module =
        pair_number(&contexts->module_keys, path_number, hash_bytes(0, identity, sizeof *identity));
    if (module == contexts->modules.count) {
        struct merged_module *added = ARRAY_ADD(&contexts->modules);
        *added = (struct merged_module){contexts->paths.texts.items[path_number], *identity,
                                        module_role_of(path), module_is_loader(path)};
        if (identity->build_id_bytes > sizeof identity->build_id)
            added->identity.build_id_bytes = sizeof identity->build_id;
    }
    return module;
}

uint32_t contexts_code(struct contexts *contexts, uint32_t parent, uint32_t module,
                       uint64_t address)
{
    return pair_number(&contexts->tree, parent,
                       pair_number(&contexts->locations, module, address)) +
           1;
}

uint32_t contexts_region(struct contexts *contexts, uint32_t parent, const char *name)
{
    return contexts_code(contexts, parent, LOCATION_REGION, text_number(&contexts->names, name));
}

uint32_t contexts_call(struct contexts *contexts, uint32_t parent, const char *name)
{
    return contexts_code(contexts, parent, LOCATION_CALL, text_number(&contexts->names, name));
}

uint32_t contexts_marker(struct contexts *contexts, uint32_t parent, enum frame_marker marker)
{
    return contexts_code(contexts, parent, LOCATION_MARKER, marker);
}

void contexts_mark_callee(struct contexts *contexts, uint32_t location)
{
    ARRAY_EXTEND(&contexts->is_callee, (size_t)location + 1);
    contexts->is_callee.items[location] = true;
}

void contexts_write(const struct contexts *contexts, struct database *database)
{
    uint32_t context = ROOT_CONTEXT;
    ARRAY_EACH (key, &contexts->tree.keys) {
        context++;
        DATABASE_INSERT(database, "contexts", NUMBER(context), NUMBER(key->first),
                        NUMBER(key->second));
    }
}

void contexts_free(struct contexts *contexts)
{
    text_numbering_free(&contexts->paths);
    text_numbering_free(&contexts->names);
    pair_numbering_free(&contexts->module_keys);
    pair_numbering_free(&contexts->locations);
    pair_numbering_free(&contexts->tree);
    free(contexts->modules.items);
    free(cost_summing_finish(&contexts->rank_costs).items);
    free(contexts->cpu_ns.items);
    free(contexts->is_callee.items);
}
