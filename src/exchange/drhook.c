#include "exchange/drhook.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"

enum { NAME_COLUMN = 77, MEBIBYTE = 1 << 20 };

/* The rows that share a name. */
struct cluster {
    uint32_t number, size;
    const struct drhook_row *largest;
};

struct drhook_row *drhook_row(struct drhook_profile *profile, const char *name, uint32_t thread)
{
    uint32_t text = text_number(&profile->texts, name),
             index = pair_number(&profile->keys, text, thread);
    if (index == profile->rows.count)
        ARRAY_PUSH(&profile->rows, (struct drhook_row){.name = text, .thread = thread});
    profile->threads = (int)thread > profile->threads ? (int)thread : profile->threads;
    return &profile->rows.items[index];
}

void drhook_free(struct drhook_profile *profile)
{
    text_numbering_free(&profile->texts);
    pair_numbering_free(&profile->keys);
    free(profile->rows.items);
}

char *drhook_file_name(const char *pattern, int proc)
{
    for (const char *mark = pattern; (mark = strchr(mark, '%')); mark++) {
        char *end;
        long width = strtol(mark + 1, &end, 10), digits = mark[1] == '0' ? width : 1;
        if (*end == '.')
            digits = strtol(end + 1, &end, 10);
        if (*end == 'd' && strspn(mark + 1, "0123456789.") == (size_t)(end - mark - 1) &&
            width < 20 && digits < 20)
            return alloc_format("%.*s%*.*d%s", (int)(mark - pattern), pattern, (int)width,
                                (int)digits, proc, end + 1);
    }
    return alloc_format("%s.%d", pattern, proc);
}

static double seconds(uint64_t ns)
{
    return (double)ns / 1e9;
}

static double percent(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

/* Parsers take the first @ for the start of the thread's number. */
static void print_name(FILE *out, const char *name, size_t length)
{
    char *part = alloc_format("%.*s", (int)length, name), *printable = text_printable(part);
    for (const char *next = printable; *next; next++)
        fputc(*next == '@' ? '_' : *next, out);
    free(printable);
    free(part);
}

static void print_time(FILE *out, const char *label, const struct drhook_profile *profile,
                       uint64_t epoch_ns)
{
    char text[32] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)(epoch_ns / NS_PER_S) + profile->settings.utc_offset_s}, &parts))
        strftime(text, sizeof text, "%Y%m%d %H%M%S", &parts);
    fprintf(out, "\tInstrumentation %s : %s\n", label, text);
}

void drhook_print_times(FILE *out, const struct drhook_profile *profile)
{
    print_time(out, "started", profile, profile->started_epoch_ns);
    print_time(out, "  ended", profile,
               profile->started_epoch_ns + profile->wall_ns + profile->paused_ns);
}

static void print_header(FILE *out, const struct drhook_profile *profile, uint64_t whole_ns,
                         size_t names, bool with_memory)
{
    const struct drhook_memory *memory = &profile->settings.memory;
    char *program = text_printable(profile->program);
    fprintf(out, "Profiling information for program='%s', proc#%d:\n", program, profile->proc);
    free(program);
    fprintf(out, "\tNo. of instrumented routines called : %zu\n", names);
    drhook_print_times(out, profile);
    fprintf(out, "\tInstrumentation overhead: %.2f%%\n", percent(profile->overhead_ns, whole_ns));
    if (with_memory)
        fprintf(out,
                "\tMemory usage : %" PRIu64 " MB (heap), %" PRIu64 " MB (rss), %" PRIu64
                " MB (stack), %" PRIu64 " MB (vmpeak), %" PRIu64 " (paging)\n",
                memory->heap_bytes / MEBIBYTE, memory->peak_resident_bytes / MEBIBYTE,
                memory->stack_bytes / MEBIBYTE, memory->peak_virtual_bytes / MEBIBYTE,
                memory->major_faults);
    fprintf(out, "\t%s is %.2f sec on proc#%d (%d procs, %d threads)\n",
            profile->settings.options & DRHOOK_CPU_PROFILE ? "Total CPU-time" : "Wall-time",
            seconds(whole_ns), profile->proc, profile->procs, profile->threads);
    for (int thread = 1; thread <= profile->threads; thread++) {
        uint64_t self_ns = 0;
        ARRAY_EACH (row, &profile->rows)
            self_ns += (int)row->thread == thread ? row->self_ns : 0;
        fprintf(out, "\tThread#%d: %11.2f sec (%.2f%%)\n", thread, seconds(self_ns),
                percent(self_ns, whole_ns));
    }
}

static void print_headings(FILE *out, const struct drhook_profile *profile)
{
    fprintf(out, "\n%5s %7s %13s %12s %12s %14s %11s %11s    Routine@<thread-id>%s\n", "#",
            "% Time", "Cumul", "Self", "Total", "# of calls", "Self", "Total",
            profile->settings.options & DRHOOK_CLUSTERS ? " [Cluster:(id,size)]" : "");
    if (!(profile->settings.options & DRHOOK_NO_SIZES))
        fprintf(out, "%*s(Size; Size/sec; Size/call; MinSize; MaxSize)\n", NAME_COLUMN, "");
    fprintf(out, "%14s %12s %12s %12s %26s %11s\n\n", "(self)", "(sec)", "(sec)", "(sec)",
            "ms/call", "ms/call");
}

static void print_grouped(FILE *out, uint64_t number)
{
    if (number >= 1000)
        print_grouped(out, number / 1000);
    fprintf(out, number >= 1000 ? ",%03u" : "%u", (unsigned)(number % 1000));
}

static void print_sizes(FILE *out, const struct drhook_row *row)
{
    double rate = row->self_ns ? (double)row->total_size / seconds(row->self_ns) : 0;
    const uint64_t figures[] = {row->total_size, rate < 1e19 ? (uint64_t)rate : UINT64_MAX,
                                row->total_size / row->sized_calls, row->least_size,
                                row->most_size};
    fprintf(out, "%*s", NAME_COLUMN, "");
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        fputs(i ? "; " : "(", out);
        print_grouped(out, figures[i]);
    }
    fputs(")\n", out);
}

static void print_packed_path(FILE *out, const char *path)
{
    size_t length = strcspn(path, "\n");
    if (path[length]) {
        print_packed_path(out, path + length + 1);
        fputc('/', out);
    }
    print_name(out, path, length);
}

/* Without blanks, so that no parser takes one of these lines for a row. */
static void print_callers(FILE *out, const struct drhook_profile *profile, const char *path)
{
    int step = profile->settings.path_indent >= 1 && profile->settings.path_indent <= 8
                   ? profile->settings.path_indent
                   : 2;
    for (int indent = step; (path = strchr(path, '\n')); indent += step) {
        char *caller = alloc_format("%.*s", (int)strcspn(path + 1, "\n"), path + 1);
        for (char *blank = caller; (blank = strchr(blank, ' '));)
            *blank = '_';
        fprintf(out, "%*s", NAME_COLUMN + indent, "");
        print_name(out, caller, strlen(caller));
        fputc('\n', out);
        free(caller);
        path++;
    }
}

void drhook_print_routine(FILE *out, const struct drhook_profile *profile,
                          const struct drhook_row *row, const char *tail)
{
    const char *path = profile->texts.texts.items[row->name];
    if (profile->settings.path_packed)
        print_packed_path(out, path);
    else
        print_name(out, path, strcspn(path, "\n"));
    fprintf(out, "@%u%s", row->thread, row->file ? ":" : "");
    if (row->file)
        print_name(out, row->file, strlen(row->file));
    fprintf(out, "%s\n", tail);
    if (!profile->settings.path_packed)
        print_callers(out, profile, path);
}

static void print_row(FILE *out, const struct drhook_profile *profile, const struct drhook_row *row,
                      const struct cluster *cluster, uint64_t cumulative_ns, uint64_t whole_ns)
{
    double per_call = row->calls ? 1e3 / (double)row->calls : 0;
    /* A row without its indent would be passed over. */
    fprintf(out, " %4zu %8.2f %12.3f %12.3f %12.3f %14" PRIu64 " %11.2f %11.2f   %c",
            (size_t)(row - profile->rows.items) + 1, percent(row->self_ns, whole_ns),
            seconds(cumulative_ns), seconds(row->self_ns), seconds(row->total_ns), row->calls,
            seconds(row->self_ns) * per_call, seconds(row->total_ns) * per_call,
            cluster->size > 1 && cluster->largest == row ? '*' : ' ');
    char tail[32] = "";
    if (profile->settings.options & DRHOOK_CLUSTERS)
        snprintf(tail, sizeof tail, " [%u,%u]", cluster->number, cluster->size);
    drhook_print_routine(out, profile, row, tail);
    if (row->sized_calls && !(profile->settings.options & DRHOOK_NO_SIZES))
        print_sizes(out, row);
}

static int by_falling_self(const void *first, const void *second)
{
    const struct drhook_row *a = first, *b = second;
    int order = COMPARE(b->self_ns, a->self_ns);
    return order                ? order
           : a->name != b->name ? COMPARE(a->name, b->name)
                                : COMPARE(a->thread, b->thread);
}

/* Its "Wall-time" is no elapsed time, but the sum of each cluster's largest self time. */
void drhook_print(FILE *out, struct drhook_profile *profile, bool header_only)
{
    ARRAY_SORT(&profile->rows, by_falling_self);
    bool all_count = profile->settings.options & DRHOOK_CPU_PROFILE;
    struct cluster *clusters = alloc_zeroed(profile->texts.texts.count, sizeof *clusters);
    uint64_t whole_ns = 0, cumulative_ns = 0;
    uint32_t names = 0;
    ARRAY_EACH (row, &profile->rows) {
        struct cluster *cluster = &clusters[row->name];
        if (!cluster->size++)
            *cluster = (struct cluster){++names, 1, row};
        whole_ns += all_count || cluster->largest == row ? row->self_ns : 0;
    }
    print_header(out, profile, whole_ns, names, !header_only);
    if (!header_only)
        print_headings(out, profile);
    ARRAY_EACH (row, &profile->rows) {
        if (header_only ||
            1000 * percent(row->self_ns, whole_ns) < profile->settings.least_millipercent)
            break;
        cumulative_ns += all_count || clusters[row->name].largest == row ? row->self_ns : 0;
        print_row(out, profile, row, &clusters[row->name], cumulative_ns, whole_ns);
    }
    free(clusters);
}

/* Scripts take every file whose name begins like a profile's, so the draft is hidden. */
static bool save(struct drhook_profile *profile, const char *path, bool of_memory)
{
    const char *name = file_base_name(path);
    char *hidden = alloc_format("%.*s.%s", (int)(name - path), path, name),
         *draft_path = file_draft_path(hidden);
    FILE *draft = fopen(draft_path, "wxe");
    if (draft && of_memory)
        drhook_print_memory(draft, profile);
    else if (draft)
        drhook_print(draft, profile, false);
    bool saved = draft && file_publish(draft, draft_path, path);
    free(draft_path);
    free(hidden);
    return saved;
}

bool drhook_save(struct drhook_profile *profile, const char *path)
{
    return save(profile, path, false);
}

bool drhook_save_memory(struct drhook_profile *profile, const char *path)
{
    return save(profile, path, true);
}
