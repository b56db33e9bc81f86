#include "import/builder.h"

#include "base/alloc.h"

void built_process_free(struct built_process *process)
{
    free(process->threads.items);
    free(process->costs.items);
    free(process->arcs.items);
}

void builder_free(struct builder *builder)
{
    ARRAY_EACH (process, &builder->processes)
        built_process_free(process);
    free(builder->processes.items);
    free(builder->module_states.items);
    free(builder->functions.items);
    free(builder->frames.items);
    free(builder->locations.items);
    text_numbering_free(&builder->notes);
    text_numbering_free(&builder->warnings);
    text_numbering_free(&builder->texts);
    text_numbering_free(&builder->modules);
    pair_numbering_free(&builder->function_keys);
    pair_numbering_free(&builder->frame_keys);
    pair_numbering_free(&builder->location_keys);
    pair_numbering_free(&builder->contexts);
    pair_numbering_free(&builder->parts);
}

static uint32_t number_of_text(struct builder *builder, const char *text)
{
    return text ? text_number(&builder->texts, text) : NONE;
}

const char *builder_text(struct builder *builder, const char *text)
{
    uint32_t number = number_of_text(builder, text);
    return text ? builder->texts.texts.items[number] : NULL;
}

static void keep_sentence(struct text_numbering *sentences, char *sentence)
{
    text_number(sentences, sentence);
    free(sentence);
}

void builder_note(struct builder *builder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keep_sentence(&builder->notes, alloc_vformat(format, arguments));
    va_end(arguments);
}

void builder_warn(struct builder *builder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keep_sentence(&builder->warnings, alloc_vformat(format, arguments));
    va_end(arguments);
}

struct built_process *builder_process(struct builder *builder, const struct input *input)
{
    char *place = input_place(input);
    struct built_process *process = ARRAY_ADD(&builder->processes);
    *process = (struct built_process){.rank = NO_RANK, .place = builder_text(builder, place)};
    free(place);
    return process;
}

uint32_t builder_module(struct builder *builder, const char *path)
{
    uint32_t module = text_number(&builder->modules, path);
    ARRAY_EXTEND(&builder->module_states, (size_t)module + 1);
    return module;
}

uint32_t builder_function(struct builder *builder, struct built_function function)
{
    uint64_t name = number_of_text(builder, function.name);
    uint64_t file = number_of_text(builder, function.file);
    uint32_t number = pair_number(&builder->function_keys, name << 32 | function.kind,
                                  file << 32 | function.module);
    if (number == builder->functions.count) {
        function.name = builder_text(builder, function.name);
        function.file = builder_text(builder, function.file);
        ARRAY_PUSH(&builder->functions, function);
    }
    if (!builder->functions.items[number].line)
        builder->functions.items[number].line = function.line;
    return number;
}

uint32_t builder_location(struct builder *builder, uint64_t address,
                          const struct profile_frame *frames, size_t frame_count)
{
    uint64_t chain = NONE;
    for (const struct profile_frame *frame = frames; frame < frames + frame_count; frame++)
        chain = pair_number(&builder->frame_keys, chain << 32 | frame->function,
                            (uint64_t)number_of_text(builder, frame->file) << 32 | frame->line);
    uint32_t location = pair_number(&builder->location_keys, chain, address);
    if (location < builder->locations.count)
        return location;
    ARRAY_PUSH(
        &builder->locations,
        (struct built_location){address, (uint32_t)builder->frames.count, (uint32_t)frame_count});
    for (const struct profile_frame *frame = frames; frame < frames + frame_count; frame++)
        ARRAY_PUSH(&builder->frames, (struct profile_frame){frame->function, frame->line,
                                                            builder_text(builder, frame->file)});
    return location;
}

uint32_t builder_context(struct builder *builder, uint32_t parent, uint32_t location)
{
    return pair_number(&builder->contexts, parent, location) + 1;
}

uint32_t builder_named_context(struct builder *builder, uint32_t parent, enum function_kind kind,
                               const char *name)
{
    struct built_function function = {.name = name, .kind = kind, .module = NONE};
    struct profile_frame frame = {.function = builder_function(builder, function)};
    return builder_context(builder, parent, builder_location(builder, 0, &frame, 1));
}

static struct profile_thread *thread_at(struct built_process *process, uint32_t thread)
{
    ARRAY_EXTEND(&process->threads, (size_t)thread + 1);
    process->threads.items[thread].working = true;
    return &process->threads.items[thread];
}

void builder_cost(struct built_process *process, uint32_t thread, uint32_t context,
                  enum metric metric, uint64_t value)
{
    struct profile_thread *totals = thread_at(process, thread);
    if (value)
        ARRAY_PUSH(&process->costs,
                   (struct cost){context, (uint16_t)thread, (uint16_t)metric, value});
    if (metric == METRIC_SAMPLES)
        totals->whole_samples = totals->samples += value;
    if (metric == METRIC_USER_NS || metric == METRIC_SYSTEM_NS)
        totals->sampled_ns = totals->cpu_ns += value;
}

void builder_counter(struct builder *builder, struct built_process *process, uint32_t thread,
                     const char *event)
{
    builder_cost(process, thread,
                 builder_named_context(builder, BUILDER_ROOT, FUNCTION_CALL, event),
                 METRIC_COUNTER_THREADS, 1);
}

void builder_events(struct builder *builder, struct built_process *process, uint32_t thread,
                    uint32_t context, const char *event, uint64_t count)
{
    if (count)
        builder_cost(process, thread, builder_named_context(builder, context, FUNCTION_CALL, event),
                     METRIC_EVENTS, count);
}

uint32_t builder_module_of(const struct builder *builder, uint32_t location)
{
    const struct built_location *at = &builder->locations.items[location];
    uint32_t function = builder->frames.items[at->first_frame + at->frame_count - 1].function;
    return builder->functions.items[function].module;
}

static struct arc_end arc_end_at(const struct builder *builder, uint32_t location)
{
    if (location == NO_LOCATION || builder_module_of(builder, location) == NONE)
        return (struct arc_end){.location = NO_LOCATION};
    return (struct arc_end){builder->locations.items[location].address,
                            builder_module_of(builder, location), location};
}

void builder_arc(const struct builder *builder, struct built_process *process, uint32_t thread,
                 uint32_t caller, uint32_t callee, uint64_t count)
{
    thread_at(process, thread);
    ARRAY_PUSH(&process->arcs,
               (struct stored_arc){arc_end_at(builder, caller), arc_end_at(builder, callee), count,
                                   thread, CALLS_FROM_PG});
}
