#include "merge/context_join.h"

void context_join_pass(struct contexts *part, struct parcel *parcel)
{
    PARCEL_ARRAY(parcel, &part->modules);
    ARRAY_EACH (module, &part->modules)
        parcel_text(parcel, &module->path);
    PARCEL_ARRAY(parcel, &part->names.texts);
    ARRAY_EACH (name, &part->names.texts)
        parcel_text(parcel, name);
    PARCEL_ARRAY(parcel, &part->locations.keys);
    PARCEL_ARRAY(parcel, &part->is_callee);
    PARCEL_ARRAY(parcel, &part->tree.keys);
    PARCEL_ARRAY(parcel, &part->cpu_ns);
    PARCEL_ARRAY(parcel, &part->rank_costs.sums);
}

static void join_locations(struct contexts *whole, const struct contexts *part,
                           struct renumbering *numbers)
{
    ARRAY_EACH (key, &part->locations.keys) {
        struct number_pair place = *key;
        if (place.first == LOCATION_REGION || place.first == LOCATION_CALL)
            place.second = text_number(&whole->names, part->names.texts.items[place.second]);
        else if (place.first < numbers->modules.count)
            place.first = numbers->modules.items[place.first];
        size_t own = numbers->locations.count;
        uint32_t location = pair_number(&whole->locations, place.first, place.second);
        ARRAY_PUSH(&numbers->locations, location);
        if (own < part->is_callee.count && part->is_callee.items[own])
            contexts_mark_callee(whole, location);
    }
}

static void join_tree(struct contexts *whole, const struct contexts *part,
                      struct renumbering *numbers)
{
    ARRAY_PUSH(&numbers->contexts, ROOT_CONTEXT);
    ARRAY_EACH (key, &part->tree.keys)
        ARRAY_PUSH(&numbers->contexts,
                   pair_number(&whole->tree, numbers->contexts.items[key->first],
                               numbers->locations.items[key->second]) +
                       1);
    ARRAY_EXTEND(&whole->cpu_ns, whole->tree.keys.count + 1);
    for (size_t i = 0; i < part->cpu_ns.count; i++)
        whole->cpu_ns.items[numbers->contexts.items[i]] += part->cpu_ns.items[i];
    ARRAY_EACH (sum, &part->rank_costs.sums) {
        sum->context = numbers->contexts.items[sum->context];
        cost_summing_add(&whole->rank_costs, sum);
    }
}

struct renumbering context_join(struct contexts *whole, struct parcel *packed_part)
{
    struct contexts part = {0};
    context_join_pass(&part, packed_part);
    struct renumbering numbers = {0};
    ARRAY_EACH (module, &part.modules) {
        ARRAY_PUSH(&numbers.modules, contexts_module(whole, module->path, &module->identity));
        free(module->path);
    }
    join_locations(whole, &part, &numbers);
    join_tree(whole, &part, &numbers);
    contexts_free(&part);
    return numbers;
}

bool renumbering_fits(const struct renumbering *numbers, const struct contexts *part)
{
    return numbers->modules.count == part->modules.count &&
           numbers->locations.count == part->locations.keys.count &&
           numbers->contexts.count == part->tree.keys.count + 1;
}

void renumbering_pass(struct renumbering *numbers, struct parcel *parcel)
{
    PARCEL_ARRAY(parcel, &numbers->modules);
    PARCEL_ARRAY(parcel, &numbers->locations);
    PARCEL_ARRAY(parcel, &numbers->contexts);
}

void renumbering_free(struct renumbering *numbers)
{
    free(numbers->modules.items);
    free(numbers->locations.items);
    free(numbers->contexts.items);
}
