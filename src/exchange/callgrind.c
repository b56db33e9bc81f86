/* Valgrind's callgrind format, for KCachegrind and callgrind_annotate. */
#include <inttypes.h>

#include "base/text.h"
#include "exchange/exporter.h"
#include "exchange/line_graph.h"
#include "exchange/stacks.h"

struct writer {
    FILE *out;
    const struct profile *profile;
    struct text_numbering objects, files, functions; /* the format numbers each kind apart */
};

/* Always through an alias, so that no name can be taken for one. */
static void print_name(FILE *out, const char *key, struct text_numbering *aliases, const char *name)
{
    size_t known = aliases->texts.count;
    char *printable = text_printable(name && *name ? name : "???");
    uint32_t alias = text_number(aliases, printable);
    fprintf(out, "%s=(%" PRIu32 ")", key, alias + 1);
    if (alias == known)
        fprintf(out, " %s", printable);
    fputc('\n', out);
    free(printable);
}

static void print_function(struct writer *writer, uint32_t index, bool is_callee)
{
    const struct profile_function *function = &writer->profile->functions.items[index];
    char *name = stack_function_name(function);
    print_name(writer->out, is_callee ? "cob" : "ob", &writer->objects,
               function->module == NONE ? NULL
                                        : writer->profile->modules.items[function->module].path);
    print_name(writer->out, is_callee ? "cfi" : "fl", &writer->files, function->file);
    print_name(writer->out, is_callee ? "cfn" : "fn", &writer->functions, name);
    free(name);
}

static void print_costs(const struct writer *writer, uint64_t cpu_ns, uint64_t off_cpu_ns)
{
    fprintf(writer->out, " %" PRIu64, cpu_ns);
    if (profile_holds(writer->profile, HOLDS_OFF_CPU_TIME))
        fprintf(writer->out, " %" PRIu64, off_cpu_ns);
    fputc('\n', writer->out);
}

static void print_lines(struct writer *writer, const line_graph *lines)
{
    const struct profile_function *functions = writer->profile->functions.items;
    const char *file = NULL;
    ARRAY_EACH (line, lines) {
        const char *own_file = functions[line->function].file;
        if (line == lines->items || line->function != line[-1].function) {
            fputc('\n', writer->out);
            print_function(writer, line->function, false);
            file = own_file;
        }
        const char *wanted = line->file ? line->file : own_file;
        if (wanted != file)
            print_name(writer->out, wanted == own_file ? "fe" : "fi", &writer->files, wanted);
        file = wanted;
        if (line->callee != NONE) {
            print_function(writer, line->callee, true);
            /* With a count of 0, readers would take the cost for the caller's own. */
            fprintf(writer->out, "calls=%" PRIu64 " %" PRIu32 "\n", line->calls ? line->calls : 1,
                    functions[line->callee].line);
        }
        fprintf(writer->out, "%" PRIu32, line->line);
        print_costs(writer, line->cpu_ns, line->off_cpu_ns);
    }
}

static void print_header(FILE *out, const struct selection *selection)
{
    fputs("# callgrind format\nversion: 1\ncreator: hookline\n", out);
    if (selection->processes.count) {
        const struct profile_process *first = selection->processes.items[0];
        char *command =
            text_printable(first->command && *first->command ? first->command : first->program);
        fprintf(out, "cmd: %s\n", command);
        free(command);
        if (selection->processes.count == 1)
            fprintf(out, "pid: %d\npart: %d\ndesc: Rank: %d\n", first->pid, first->rank + 1,
                    first->rank);
        else
            fprintf(out, "desc: Ranks: the sum of %zu\n", selection->processes.count);
    }
    fputs(selection->event ? "" : "desc: Times: estimated from samples\n", out);
    fputs("desc: Calls: 1 for each call site whose calls were not counted\npositions: line\n", out);
}

static void print_events(FILE *out, const struct selection *selection)
{
    if (selection->event) {
        char *event = text_printable(selection->event->name);
        fprintf(out, "events: %s\n", event);
        free(event);
        return;
    }
    fputs("event: CPU_ns : CPU time (ns)\n", out);
    fputs(profile_holds(selection->profile, HOLDS_OFF_CPU_TIME)
              ? "event: OffCPU_ns : Time off the CPU (ns)\nevents: CPU_ns OffCPU_ns\n"
              : "events: CPU_ns\n",
          out);
}

static void print_sum(const struct writer *writer, const char *key, const line_graph *lines)
{
    uint64_t cpu_ns = 0, off_cpu_ns = 0;
    ARRAY_EACH (line, lines)
        if (line->callee == NONE) {
            cpu_ns += line->cpu_ns;
            off_cpu_ns += line->off_cpu_ns;
        }
    fprintf(writer->out, "%s:", key);
    print_costs(writer, cpu_ns, off_cpu_ns);
}

static void print(FILE *out, const void *content)
{
    const struct report *report = content;
    struct writer writer = {.out = out, .profile = report->profile};
    line_graph lines = line_graph_of(&report->selection);
    print_header(out, &report->selection);
    print_events(out, &report->selection);
    print_sum(&writer, "summary", &lines);
    print_lines(&writer, &lines);
    print_sum(&writer, "\ntotals", &lines);
    free(lines.items);
    text_numbering_free(&writer.objects);
    text_numbering_free(&writer.files);
    text_numbering_free(&writer.functions);
}

static bool write_file(const struct report *report, const char *path)
{
    return export_file(path, print, report);
}

const struct exporter callgrind_exporter = {.name = "callgrind",
                                            .help = "time by line and by call, for KCachegrind",
                                            .splits_by_rank = true,
                                            .needs = HOLDS_FUNCTION_TIMES,
                                            .takes_events = true,
                                            .write = write_file};
