/* Picks from a run what gmon.out can hold, and tells what it cannot. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "exchange/exporter.h"
#include "exchange/gmon.h"
#include "profile/addresses.h"
#include "profile/call_arcs.h"

/* More than any job makes. A damaged count would fill the disk with repeated records. */
#define MOST_CALLS (1ULL << 56)

struct module_use {
    bool seen;
    uint64_t self_ns;
};

struct extract {
    const struct report *report;
    struct code_address *addresses;
    uint64_t *location_ns;
    struct call_arcs counted;
    struct module_use *modules;
    uint32_t executable; /* or NONE */
    struct gmon gmon;
    uint64_t whole_calls_ns; /* in MPI, OpenMP and locks, where a sample keeps no address */
    uint64_t total_ns, kept_calls, dropped_calls;
};

static void add_up(struct extract *extract)
{
    const struct profile *profile = extract->report->profile;
    uint64_t *context_ns = tally_cpu_by_context(&extract->report->selection);
    bool *on_stack = alloc_zeroed(profile->contexts.count, sizeof *on_stack);
    for (size_t i = profile->contexts.count; i-- > 1;) {
        const struct profile_context *context = &profile->contexts.items[i];
        if (!context_ns[i] && !on_stack[i])
            continue;
        on_stack[context->parent] = true;
        extract->location_ns[context->location] += context_ns[i];
        extract->total_ns += context_ns[i];
        if (profile_function_of(profile, context->call)->kind == FUNCTION_CALL)
            extract->whole_calls_ns += context_ns[i];
        uint32_t module = extract->addresses[context->location].module;
        if (module != NONE) {
            extract->modules[module].seen = true;
            extract->modules[module].self_ns += context_ns[i];
        }
    }
    ARRAY_EACH (arc, &extract->counted.arcs)
        extract->modules[arc->callee_module].seen = true;
    free(on_stack);
    free(context_ns);
}

enum likeness { LIBRARY, SOME_PROGRAM, RANKS_PROGRAM };

/* A program that was started through a link has another name than its file. */
static enum likeness likeness_of(const struct extract *extract, uint32_t module)
{
    if (!extract->modules[module].seen)
        return LIBRARY;
    const char *name = file_base_name(extract->report->profile->modules.items[module].path);
    ARRAY_EACH (process, &extract->report->selection.processes)
        if (strcmp(name, (*process)->program) == 0)
            return RANKS_PROGRAM;
    return file_has_suffix(name, ".so") || strstr(name, ".so.") ||
                   strcmp(name, MODULE_VDSO_PATH) == 0
               ? LIBRARY
               : SOME_PROGRAM;
}

static uint32_t find_executable(const struct extract *extract)
{
    uint32_t best = NONE;
    enum likeness best_likeness = LIBRARY;
    for (uint32_t module = 0; module < extract->report->profile->modules.count; module++) {
        enum likeness likeness = likeness_of(extract, module);
        if (likeness > best_likeness ||
            (best != NONE && likeness == best_likeness &&
             extract->modules[module].self_ns > extract->modules[best].self_ns))
            best = module, best_likeness = likeness;
    }
    return best;
}

static int by_address(const void *first, const void *second)
{
    return COMPARE(((const struct gmon_time *)first)->address,
                   ((const struct gmon_time *)second)->address);
}

static void take_executables_part(struct extract *extract)
{
    struct gmon *gmon = &extract->gmon;
    for (size_t i = 0; i < extract->report->profile->locations.count; i++)
        if (extract->addresses[i].module == extract->executable && extract->location_ns[i])
            ARRAY_PUSH(&gmon->times,
                       (struct gmon_time){extract->addresses[i].address, extract->location_ns[i]});
    ARRAY_EXTEND(&gmon->times, 1);
    ARRAY_SORT(&gmon->times, by_address);
    ARRAY_EACH (arc, &extract->counted.arcs) {
        if (arc->caller_module != extract->executable ||
            arc->callee_module != extract->executable) {
            extract->dropped_calls += arc->count;
            continue;
        }
        ARRAY_PUSH(&gmon->arcs,
                   (struct gmon_arc){arc->caller_address, arc->callee_address, arc->count});
        if (__builtin_add_overflow(extract->kept_calls, arc->count, &extract->kept_calls))
            extract->kept_calls = UINT64_MAX;
    }
}

static void tell_time_left_out(struct page *page, const struct extract *extract)
{
    const struct profile *profile = extract->report->profile;
    uint64_t outside_ns = extract->total_ns - extract->modules[extract->executable].self_ns;
    uint64_t libraries_ns = extract->whole_calls_ns, programs_ns = 0;
    for (uint32_t module = 0; module < profile->modules.count; module++)
        if (module != extract->executable)
            *(likeness_of(extract, module) == LIBRARY ? &libraries_ns : &programs_ns) +=
                extract->modules[module].self_ns;
    uint64_t rest_ns = outside_ns - libraries_ns - programs_ns;
    page_say(page, STYLE_PLAIN,
             "The format holds only the executable. Left out: %s in shared libraries (%s of the "
             "time).",
             figure_time((double)libraries_ns).text,
             figure_percent((double)libraries_ns, (double)extract->total_ns).text);
    if (rest_ns)
        page_say(page, STYLE_PLAIN, "Also left out: %s in Hookline's hooks or in unknown code.",
                 figure_time((double)rest_ns).text);
    if (programs_ns)
        page_say(page, STYLE_PLAIN,
                 "Also left out: %s in other programs; choose their ranks with --rank.",
                 figure_time((double)programs_ns).text);
}

static void tell_command(struct page *page, const struct extract *extract, const char *path)
{
    const struct profile_module *module =
        &extract->report->profile->modules.items[extract->executable];
    if (module->state == SYMBOLS_STRIPPED || module->state == SYMBOLS_REBUILT ||
        access(module->path, R_OK) != 0)
        page_say(page, STYLE_PLAIN,
                 "The program is stripped, rebuilt or gone: give gprof the build that ran, with "
                 "its symbols.");
    char *file = alloc_format("%s%s", *path == '-' ? "./" : "", strcmp(path, "-") ? path : "FILE");
    char *program = text_shell_quoted(module->path), *quoted = text_shell_quoted(file);
    /* Without -p, gprof refuses a file that has no arcs. */
    char *command =
        alloc_format("  gprof %s%s %s", extract->gmon.arcs.count ? "" : "-p ", program, quoted);
    page_say(page, STYLE_PLAIN, "Read it with:");
    page_put(page, STYLE_ACCENT, command);
    page_end_line(page);
    free(command);
    free(quoted);
    free(program);
    free(file);
}

static void tell(const struct extract *extract, const char *path)
{
    struct page page = page_open(stderr);
    size_t ranks = extract->report->selection.processes.count;
    page_say(&page, STYLE_PLAIN, "Wrote %s of CPU time and %" PRIu64 " call%s, from %zu rank%s.",
             figure_time((double)extract->modules[extract->executable].self_ns).text,
             extract->kept_calls, plural(extract->kept_calls), ranks, plural(ranks));
    tell_time_left_out(&page, extract);
    if (extract->dropped_calls)
        page_say(&page, STYLE_PLAIN,
                 "Also left out: %" PRIu64 " call%s from or to code outside the executable.",
                 extract->dropped_calls, plural(extract->dropped_calls));
    if (!extract->counted.arcs.count)
        page_say(&page, STYLE_PLAIN,
                 "No calls were counted, so there is no call graph; for one, build with -pg.");
    if (!profile_is_imported(extract->report->profile))
        page_say(
            &page, STYLE_PLAIN,
            "hookline report --view gprof has all of it, and each caller's real share of time.");
    tell_command(&page, extract, path);
}

static void print(FILE *out, const void *gmon)
{
    gmon_print(out, gmon);
}

static bool write_extract(struct extract *extract, const char *path)
{
    add_up(extract);
    extract->executable = find_executable(extract);
    if (extract->executable == NONE) {
        complain("%s has no samples or calls in an executable, and the gmon format holds nothing "
                 "else; see hookline report",
                 extract->report->run_name);
        return false;
    }
    take_executables_part(extract);
    if (extract->kept_calls > MOST_CALLS) {
        complain("the call counts in %s are damaged; hookline merge makes them anew",
                 extract->report->run_name);
        return false;
    }
    if (!export_file(path, print, &extract->gmon))
        return false;
    tell(extract, path);
    return true;
}

static bool write_gmon(const struct report *report, const char *path)
{
    if (strcmp(path, "-") == 0 && isatty(STDOUT_FILENO)) {
        complain("the gmon format is not text; name a file, such as -o gmon.out");
        return false;
    }
    const struct profile *profile = report->profile;
    struct extract extract = {
        .report = report,
        .addresses = profile_addresses(profile),
        .location_ns = alloc_zeroed(profile->locations.count, sizeof *extract.location_ns),
        .counted = call_arcs_of(&report->selection),
        .modules = alloc_zeroed(profile->modules.count, sizeof *extract.modules)};
    bool written = write_extract(&extract, path);
    call_arcs_free(&extract.counted);
    free(extract.addresses);
    free(extract.location_ns);
    free(extract.modules);
    free(extract.gmon.times.items);
    free(extract.gmon.arcs.items);
    return written;
}

const struct exporter gmon_exporter = {.name = "gmon",
                                       .help =
                                           "the executable's times and call counts, for GNU gprof",
                                       .needs = HOLDS_FUNCTION_TIMES | HOLDS_ADDRESSES,
                                       .write = write_gmon};
