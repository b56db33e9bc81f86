#include "exchange/line_graph.h"

#include "base/alloc.h"
#include "exchange/stacks.h"
#include "profile/addresses.h"
#include "profile/call_arcs.h"

struct builder {
    const struct profile *profile;
    line_graph lines;
    struct pair_numbering places, keys;
    uint32_t *same_as; /* by function */
    uint32_t *last_in; /* by function: the context in whose stack it was last met */
};

/* An MPI call is counted at a function of its own, apart from the code that samples find. */
static uint32_t *join_calls_to_code(const struct profile *profile)
{
    const struct profile_function *functions = profile->functions.items;
    uint32_t *same_as = alloc_zeroed(profile->functions.count, sizeof *same_as);
    uint32_t *code = alloc_zeroed(profile->functions.count, sizeof *code); /* by name, plus 1 */
    struct text_numbering names = {0};
    for (uint32_t i = 0; i < profile->functions.count; i++)
        if (functions[i].kind == FUNCTION_NAMED)
            code[text_number(&names, functions[i].name)] = i + 1;
    for (uint32_t i = 0; i < profile->functions.count; i++) {
        uint32_t found =
            functions[i].kind == FUNCTION_CALL ? code[text_number(&names, functions[i].name)] : 0;
        same_as[i] = found ? found - 1 : i;
    }
    text_numbering_free(&names);
    free(code);
    return same_as;
}

static struct line_cost *line_at(struct builder *builder, const struct profile_frame *frame,
                                 uint32_t callee)
{
    uint32_t function = builder->same_as[frame->function];
    uint32_t place = pair_number(&builder->places, (uintptr_t)frame->file, frame->line);
    uint32_t key = pair_number(&builder->keys, (uint64_t)function << 32 | callee, place);
    if (key == builder->lines.count)
        ARRAY_PUSH(&builder->lines, (struct line_cost){.function = function,
                                                       .line = frame->line,
                                                       .file = frame->file,
                                                       .callee = callee});
    return &builder->lines.items[key];
}

static void add_stack(struct builder *builder, const frame_list *frames, const struct tally *tally,
                      uint32_t context)
{
    for (size_t depth = frames->count; depth-- > 0;) {
        const struct profile_frame *frame = frames->items[depth];
        uint32_t callee = depth ? builder->same_as[frames->items[depth - 1]->function] : NONE;
        builder->last_in[builder->same_as[frame->function]] = context;
        struct line_cost *line = line_at(builder, frame, callee);
        if (callee != NONE && builder->last_in[callee] == context)
            continue;
        line->cpu_ns += tally_at(tally, context, STACK_CPU_NS)->sum;
        line->off_cpu_ns += tally_at(tally, context, STACK_OFF_CPU_NS)->sum;
    }
}

static void add_contexts(struct builder *builder, const struct selection *selection)
{
    struct tally tally;
    stacks_tally(&tally, selection);
    frame_list frames = {0};
    for (uint32_t context = 1; context < tally.key_count; context++) {
        bool sampled = stack_was_sampled(&tally, context);
        uint64_t calls = tally_at(&tally, context, STACK_CALLS)->sum;
        if (!sampled && !calls)
            continue;
        stack_frames(&frames, builder->profile, context);
        if (sampled)
            add_stack(builder, &frames, &tally, context);
        if (calls && frames.count > 1)
            line_at(builder, frames.items[1], builder->same_as[frames.items[0]->function])->calls +=
                calls;
    }
    free(frames.items);
    tally_free(&tally);
}

static struct profile_frame calling_frame(const struct profile *profile, const struct call_arc *arc,
                                          uint32_t location)
{
    if (location != NONE) {
        const struct profile_location *at = &profile->locations.items[location];
        for (uint32_t i = 0; i < at->frame_count; i++)
            if (profile->frames.items[at->first_frame + i].function == arc->inlined_caller)
                return profile->frames.items[at->first_frame + i];
    }
    return (struct profile_frame){.function = arc->inlined_caller};
}

static void add_counted_calls(struct builder *builder, const struct selection *selection)
{
    const struct profile *profile = builder->profile;
    struct code_address *addresses = profile_addresses(profile);
    struct pair_numbering numbers = {0};
    key_list locations = {0}; /* by the number of their address */
    for (uint32_t i = 0; i < profile->locations.count; i++)
        if (pair_number(&numbers, addresses[i].module, addresses[i].address) == locations.count)
            ARRAY_PUSH(&locations, i);
    struct call_arcs arcs = call_arcs_of(selection);
    ARRAY_EACH (arc, &arcs.arcs) {
        if (arc->caller == NONE)
            continue;
        uint32_t number = pair_number(&numbers, arc->caller_module, arc->caller_address);
        bool is_placed = arc->caller_address && number < locations.count;
        struct profile_frame frame =
            calling_frame(profile, arc, is_placed ? locations.items[number] : NONE);
        line_at(builder, &frame, arc->callee)->calls += arc->count;
    }
    call_arcs_free(&arcs);
    free(locations.items);
    pair_numbering_free(&numbers);
    free(addresses);
}

static int by_pair_then_most_called(const void *first, const void *second)
{
    const struct line_cost *a = first, *b = second;
    return a->function != b->function ? COMPARE(a->function, b->function)
           : a->callee != b->callee   ? COMPARE(b->callee, a->callee)
           : a->calls != b->calls     ? COMPARE(b->calls, a->calls)
                                      : COMPARE(a->line, b->line);
}

/* A site that only samples saw would add a made-up call to a true count. */
static void fold_uncounted_sites(line_graph *lines)
{
    size_t kept = 0;
    struct line_cost *busiest = NULL;
    ARRAY_EACH (line, lines) {
        if (!busiest || busiest->function != line->function || busiest->callee != line->callee) {
            busiest = &lines->items[kept];
        } else if (busiest->calls && !line->calls) {
            busiest->cpu_ns += line->cpu_ns;
            busiest->off_cpu_ns += line->off_cpu_ns;
            continue;
        }
        lines->items[kept++] = *line;
    }
    lines->count = kept;
}

line_graph line_graph_of(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct builder builder = {.profile = profile,
                              .same_as = join_calls_to_code(profile),
                              .last_in = alloc_zeroed(profile->functions.count, sizeof(uint32_t))};
    add_contexts(&builder, selection);
    add_counted_calls(&builder, selection);
    ARRAY_SORT(&builder.lines, by_pair_then_most_called);
    fold_uncounted_sites(&builder.lines);
    pair_numbering_free(&builder.places);
    pair_numbering_free(&builder.keys);
    free(builder.same_as);
    free(builder.last_in);
    return builder.lines;
}
