/* However random processes are grouped for joining, the run's numbers and sums are the same. */
#include <stdio.h>
#include <string.h>

#include "merge/context_join.h"
#include "unit.h"

enum { TRIALS = 200, MOST_PROCESSES = 9, MOST_CONTEXTS = 60 };

static unsigned below(unsigned short state[3], unsigned limit)
{
    return (unsigned)nrand48(state) % limit;
}

/* From few choices, so that processes share some contexts and differ in others. */
static uint32_t add_context(struct contexts *contexts, uint32_t parent, unsigned short state[3])
{
    char name[] = {(char)('a' + below(state, 3)), '\0'};
    struct module_identity identity = {.build_id_bytes = 1, .build_id = {below(state, 2)}};
    switch (below(state, 5)) {
    case 0:
        return contexts_region(contexts, parent, name);
    case 1:
        return contexts_call(contexts, parent, name);
    case 2:
        return contexts_marker(contexts, parent, MARKER_DROPPED);
    default:
        return contexts_code(contexts, parent, contexts_module(contexts, name, &identity),
                             below(state, 3));
    }
}

static void add_process(struct contexts *contexts, unsigned trial, unsigned process)
{
    unsigned short state[3] = {1, (unsigned short)trial, (unsigned short)process};
    uint32_t own[MOST_CONTEXTS] = {ROOT_CONTEXT};
    for (unsigned i = 1, count = below(state, MOST_CONTEXTS); i <= count; i++) {
        own[i] = add_context(contexts, own[below(state, i)], state);
        struct cost cost = {.context = own[i], .metric = below(state, 3)};
        cost.value = below(state, 1000);
        cost_summing_add(&contexts->rank_costs, &cost);
        ARRAY_EXTEND(&contexts->cpu_ns, contexts->tree.keys.count + 1);
        contexts->cpu_ns.items[own[i]] += cost.value;
        if (!below(state, 8))
            contexts_mark_callee(contexts, (uint32_t)contexts->tree.keys.items[own[i] - 1].second);
    }
}

static void join_and_free(struct contexts *whole, struct contexts *part)
{
    struct parcel parcel = {0};
    context_join_pass(part, &parcel);
    parcel_rewind(&parcel);
    struct renumbering numbers = context_join(whole, &parcel);
    assert_true(renumbering_fits(&numbers, part));
    renumbering_free(&numbers);
    parcel_free(&parcel);
    contexts_free(part);
}

/* Sets random brackets around the processes from `first` to before `end`. */
static struct contexts grouped(unsigned trial, unsigned first, unsigned end,
                               unsigned short state[3])
{
    struct contexts whole = {0};
    if (end - first == 1) {
        add_process(&whole, trial, first);
        return whole;
    }
    unsigned middle = first + 1 + below(state, end - first - 1);
    whole = grouped(trial, first, middle, state);
    struct contexts rest = grouped(trial, middle, end, state);
    join_and_free(&whole, &rest);
    return whole;
}

static void describe_places(FILE *out, const struct contexts *contexts)
{
    ARRAY_EACH (module, &contexts->modules)
        fprintf(out, "module %s %u\n", module->path, module->identity.build_id[0]);
    ARRAY_EACH (name, &contexts->names.texts)
        fprintf(out, "name %s\n", *name);
    for (size_t i = 0; i < contexts->locations.keys.count; i++)
        fprintf(out, "location %lu %lu %d\n", contexts->locations.keys.items[i].first,
                contexts->locations.keys.items[i].second,
                i < contexts->is_callee.count && contexts->is_callee.items[i]);
}

static char *describe_and_free(struct contexts *contexts)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    describe_places(out, contexts);
    for (size_t i = 0; i < contexts->tree.keys.count; i++)
        fprintf(out, "context %lu %lu %lu\n", contexts->tree.keys.items[i].first,
                contexts->tree.keys.items[i].second, contexts->cpu_ns.items[i + 1]);
    ARRAY_EACH (sum, &contexts->rank_costs.sums)
        fprintf(out, "sum %u %u %lu\n", sum->context, sum->metric, sum->value);
    fclose(out);
    contexts_free(contexts);
    return text;
}

static void any_grouping_gives_what_one_reader_would(void **unused)
{
    (void)unused;
    unsigned short state[3] = {1, 2, 3};
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        unsigned count = 3 + below(state, MOST_PROCESSES - 2);
        struct contexts alone = {0}, joined = grouped(trial, 0, count, state);
        for (unsigned process = 0; process < count; process++)
            add_process(&alone, trial, process);
        char *expected = describe_and_free(&alone);
        assert_non_null(strstr(expected, "sum "));
        assert_new_text(describe_and_free(&joined), expected);
        free(expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_grouping_gives_what_one_reader_would)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
