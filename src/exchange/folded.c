/* The input of flame graph tools: a line for each stack, as "outer;inner nanoseconds". */
#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "exchange/exporter.h"
#include "exchange/stacks.h"

/* The format has no escapes. A number at a name's end would be read as a first count. */
static void print_name(FILE *out, const struct profile_function *function)
{
    char *name = stack_function_name(function);
    for (char *next = name; (next = strchr(next, ';'));)
        *next = ':';
    for (char *blank; (blank = strrchr(name, ' ')) && !blank[1 + strspn(blank + 1, "0123456789.")];)
        *blank = '_';
    fputs(name, out);
    free(name);
}

static void print_stack(FILE *out, const frame_list *frames, const struct profile *profile,
                        uint64_t ns)
{
    for (size_t depth = frames->count; depth-- > 0;) {
        print_name(out, &profile->functions.items[frames->items[depth]->function]);
        fputc(depth ? ';' : ' ', out);
    }
    fprintf(out, "%" PRIu64 "\n", ns);
}

static void print(FILE *out, const void *content)
{
    const struct report *report = content;
    const struct profile *profile = report->profile;
    uint64_t *by_context = tally_cpu_by_context(&report->selection);
    uint64_t *by_call = alloc_zeroed(profile->calls.count, sizeof *by_call);
    for (uint32_t context = 1; context < profile->contexts.count; context++)
        by_call[profile->contexts.items[context].call] += by_context[context];
    frame_list frames = {0};
    for (uint32_t context = 1; context < profile->contexts.count; context++) {
        uint64_t *ns = &by_call[profile->contexts.items[context].call];
        if (!*ns)
            continue;
        stack_frames(&frames, profile, context);
        print_stack(out, &frames, profile, *ns);
        *ns = 0; /* contexts that differ only in lines share a line here */
    }
    free(frames.items);
    free(by_call);
    free(by_context);
}

static bool write_file(const struct report *report, const char *path)
{
    return export_file(path, print, report);
}

const struct exporter folded_exporter = {.name = "folded",
                                         .help =
                                             "stacks with their CPU time, for flame graph tools",
                                         .splits_by_rank = true,
                                         .needs = HOLDS_FUNCTION_TIMES,
                                         .takes_events = true,
                                         .write = write_file};
