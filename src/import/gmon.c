/* GNU gprof's gmon.out: samples and counted calls by address, which the executable names. */
#include <string.h>

#include "arch/clock.h"
#include "base/file.h"
#include "import/formats.h"
#include "import/gmon_program.h"
#include "import/gmon_shares.h"
#include "import/graph_store.h"

enum { UNIT_BYTES = 2, MOST_PADDING_BYTES = 64, WIDEST_BIN_BYTES = 4096 };

struct naming {
    const struct gmon_program *program;
    struct call_graph graph;
    struct pair_numbering functions;
};

struct place {
    uint32_t function, line;
    const char *file;
    uint64_t address;
};

static size_t look_up(const struct gmon_program *program, uint64_t *address,
                      const struct source_frame **frames)
{
    /* As in gprof, the padding after a function is a part of it. */
    for (uint64_t back = 0; back < MOST_PADDING_BYTES && back <= *address; back++) {
        size_t count = symbols_lookup(program->symbols, *address - back, frames);
        if ((*frames)[count - 1].named) {
            *address -= back;
            return count;
        }
    }
    return symbols_lookup(program->symbols, *address, frames);
}

/* As in gprof, what is inlined in a function counts as that function. */
static struct place place_of(struct naming *naming, uint64_t address)
{
    struct call_graph *graph = &naming->graph;
    const struct source_frame *frames;
    size_t count = look_up(naming->program, &address, &frames);
    const struct source_frame *holder = &frames[count - 1];
    struct graph_function function = {.name = call_graph_text(graph, holder->function),
                                      .module = naming->program->path,
                                      .file = call_graph_text(graph, holder->function_file),
                                      .line = holder->function_line,
                                      .kind = holder->named ? FUNCTION_NAMED : FUNCTION_UNNAMED,
                                      .is_piece =
                                          symbols_is_piece(naming->program->symbols, address)};
    struct place place = {
        .line = frames[0].line, .file = call_graph_text(graph, frames[0].file), .address = address};
    /* Overloads and pieces have one name, but each its own callers. */
    struct machine_code code = {0};
    symbols_code(naming->program->symbols, address, &code);
    place.function = pair_number(&naming->functions, (uintptr_t)function.name, code.start);
    if (place.function == graph->functions.count)
        ARRAY_PUSH(&graph->functions, function);
    return place;
}

static uint32_t step_at(struct call_graph *graph, struct place place, uint32_t callee)
{
    uint32_t step = call_graph_step(graph, place.function, callee, place.file, place.line);
    graph->steps.items[step].address = place.address;
    return step;
}

/* gprof's own arithmetic, so that the times are the ones it prints: the edges of a bin are rounded
 * down to units, and each unit gets its samples divided by the mean width of a bin. */
static void add_histogram(struct naming *naming, const struct gmon_histogram *histogram)
{
    uint64_t low = histogram->low / UNIT_BYTES, units = histogram->high / UNIT_BYTES - low;
    double bin_units = (double)units / histogram->bin_count;
    for (uint32_t bin = 0; bin < histogram->bin_count; bin++) {
        uint16_t samples;
        memcpy(&samples, histogram->bins + bin * sizeof samples, sizeof samples);
        uint64_t end = low + (uint64_t)(bin_units * (bin + 1));
        for (uint64_t unit = low + (uint64_t)(bin_units * bin); samples && unit < end; unit++) {
            struct place place = place_of(naming, unit * UNIT_BYTES + UNIT_BYTES - 1);
            double ns = samples * (double)NS_PER_S / histogram->rate_hz / bin_units;
            call_graph_add_cost(&naming->graph, step_at(&naming->graph, place, NO_CALLEE), 0,
                                (uint64_t)(ns + 0.5));
        }
    }
}

static void add_arc(struct naming *naming, const struct gmon_arc *arc)
{
    struct place from = place_of(naming, arc->caller), to = place_of(naming, arc->callee);
    uint32_t step = step_at(&naming->graph, from, to.function);
    naming->graph.functions.items[to.function].address = to.address;
    naming->graph.steps.items[step].calls += arc->count;
}

static bool check_bins(const struct gmon_file *file, struct input *input)
{
    ARRAY_EACH (histogram, &file->histograms) {
        uint64_t bytes = histogram->high - histogram->low, count = histogram->bin_count;
        if (bytes < count || bytes > count * WIDEST_BIN_BYTES)
            return input_fail(input, "a histogram's bins do not fit its addresses; the file is "
                                     "damaged, so copy or make it again");
    }
    return true;
}

/* GMON_OUT_PREFIX ends the name with it. */
static int pid_of(const char *path)
{
    const char *dot = strrchr(file_base_name(path), '.');
    size_t digits = dot ? strspn(dot + 1, "0123456789") : 0;
    return digits && digits < 10 && !dot[1 + digits] ? (int)strtol(dot + 1, NULL, 10) : 0;
}

static void store(const struct gmon_program *program, const struct gmon_file *file,
                  const struct input *input, struct builder *builder)
{
    struct naming naming = {.program = program};
    struct built_process *process = builder_process(builder, input);
    process->program = builder_text(builder, file_base_name(program->path));
    process->pid = pid_of(input->path);
    ARRAY_EACH (histogram, &file->histograms) {
        process->sample_period_ns = NS_PER_S / histogram->rate_hz;
        builder->holds |= HOLDS_CPU_TIME | HOLDS_FUNCTION_TIMES;
        add_histogram(&naming, histogram);
    }
    ARRAY_EACH (arc, &file->arcs)
        add_arc(&naming, arc);
    /* The ticks of an export are not the samples that were taken. */
    bool has_samples = gmon_file_is_from_glibc(file);
    builder->holds |= HOLDS_ADDRESSES | (has_samples ? HOLDS_SAMPLES : 0);
    gmon_shares_assign(&naming.graph);
    struct graph_event time = {METRIC_USER_NS, NULL, has_samples ? process->sample_period_ns : 0};
    graph_store(builder, process, 0, &naming.graph, &time, 1);
    call_graph_free(&naming.graph);
    pair_numbering_free(&naming.functions);
}

static bool recognises(struct input *input)
{
    return gmon_file_begins(input);
}

static bool read_file(struct input *input, struct builder *builder)
{
    struct gmon_program program;
    bool is_read = gmon_program_open(&program, builder->executable, input);
    while (is_read && input->offset < input->length) {
        struct gmon_file file = {0};
        is_read = gmon_file_read(&file, input, program.address_bytes) && check_bins(&file, input) &&
                  gmon_program_check(&program, &file, input);
        if (is_read)
            store(&program, &file, input, builder);
        free(file.histograms.items);
        free(file.arcs.items);
    }
    gmon_program_close(&program);
    return is_read;
}

static char *finish(struct builder *builder)
{
    builder_note(builder, "gmon.out has no time in shared libraries, and no call paths: totals and "
                          "paths are estimated from the counts of calls, as gprof does.");
    return NULL;
}

const struct import_format gmon_format = {.name = "gmon",
                                          .tool = "gprof",
                                          .recognises = recognises,
                                          .read = read_file,
                                          .finish = finish,
                                          .needs_executable = true};
