/* The default view: about thirty lines, the answer first. */
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "views/view.h"

enum { FUNCTIONS_SHOWN = 8, REGIONS_SHOWN = 5, LIBRARIES_SHOWN = 4, OTHERS_SHOWN = 3 };
enum { NAME_WIDTH = 50, NAME_IN_SENTENCE_WIDTH = 70 };

/* Keys of the second tally are calls: where a sample fell, or the MPI call that it fell beneath. */
enum { CPU, SYSTEM, OFF_CPU, COLUMN_COUNT };

struct summary {
    const struct report *report;
    uint32_t *charged_call; /* by call */
};

static bool is_mpi_entry(const struct profile *profile, uint32_t call)
{
    const struct profile_function *function = profile_function_of(profile, call);
    return profile_role(profile, function) == ROLE_MPI && function->kind == FUNCTION_NAMED &&
           (strncmp(function->name, "MPI_", 4) == 0 || strncmp(function->name, "PMPI_", 5) == 0);
}

/* MPI's internals mean nothing to its users, so their time goes to the call that led there. */
static uint32_t *charge_mpi_calls(const struct profile *profile)
{
    uint32_t *charged = alloc_zeroed(profile->calls.count, sizeof *charged);
    for (uint32_t call = 1; call < profile->calls.count; call++) {
        uint32_t above = charged[profile->calls.items[call].parent];
        charged[call] = above && is_mpi_entry(profile, above) ? above : call;
    }
    return charged;
}

static void add_to_function(struct tally *tally, const struct cost *cost, const void *view)
{
    const struct summary *summary = view;
    uint32_t call = summary->charged_call[report_call_of(summary->report, cost)];
    if (cost_is_cpu_time(cost))
        tally_add(tally, summary->report->profile->calls.items[call].function, CPU, cost->value);
}

static json_t *make_rows(const struct report *report)
{
    const struct profile *profile = report->profile;
    struct summary summary = {report, charge_mpi_calls(profile)};
    struct tally tally;
    tally_run(&tally, &report->selection, profile->functions.count, 1, add_to_function, &summary);
    key_list ranking = TALLY_RANKING(&tally, CPU);
    json_t *rows = json_array();
    for (size_t i = 0; i < ranking.count && i < FUNCTIONS_SHOWN; i++) {
        uint32_t key = ranking.items[i];
        uint64_t self_ns = tally_at(&tally, key, CPU)->sum;
        if (i > 0 && self_ns < report->totals.sampled_ns / 200)
            break;
        json_t *row = table_add_row(rows);
        row_set_text(row, "name", profile->functions.items[key].name);
        row_set_seconds(row, "self_s", self_ns);
        row_set_share(row, "share", self_ns, report->totals.sampled_ns);
        row_set_spread(row, &tally, key, CPU);
    }
    free(ranking.items);
    tally_free(&tally);
    free(summary.charged_call);
    return rows;
}

/* A site is a function of the system or of MPI together with its nearest caller in the user's code.
 */
struct sites {
    const struct report *report;
    struct pair_numbering keys;
    uint32_t *key_of_call;
};

static void number_sites(struct sites *sites)
{
    const struct profile *profile = sites->report->profile;
    uint32_t *user_caller = alloc_zeroed(profile->calls.count, sizeof *user_caller);
    uint32_t *entry = alloc_zeroed(profile->calls.count, sizeof *entry);
    sites->key_of_call = alloc_zeroed(profile->calls.count, sizeof *sites->key_of_call);
    for (uint32_t call = 1; call < profile->calls.count; call++) {
        uint32_t parent = profile->calls.items[call].parent;
        enum module_role role = profile_role(profile, profile_function_of(profile, call));
        user_caller[call] = role == ROLE_USER ? call : user_caller[parent];
        entry[call] =
            role != ROLE_USER && user_caller[parent] && entry[parent] != user_caller[parent]
                ? entry[parent]
                : call;
        sites->key_of_call[call] = pair_number(
            &sites->keys, profile->calls.items[entry[call]].function,
            user_caller[call] == call ? NONE : profile->calls.items[user_caller[call]].function);
    }
    free(user_caller);
    free(entry);
}

static void add_to_site(struct tally *tally, const struct cost *cost, const void *view)
{
    const struct sites *sites = view;
    if (cost->metric == METRIC_SYSTEM_NS || cost->metric == METRIC_BLOCKED_NS)
        tally_add(tally, sites->key_of_call[report_call_of(sites->report, cost)],
                  cost->metric == METRIC_SYSTEM_NS ? SYSTEM : OFF_CPU, cost->value);
}

/* Such as "; 80% of it in read < load_mesh", or NULL. */
static char *describe_top_site(const struct sites *sites, const struct tally *tally, size_t column,
                               uint64_t whole_ns)
{
    key_list ranking = TALLY_RANKING(tally, column);
    if (!ranking.count)
        return NULL;
    const struct profile_function *functions = sites->report->profile->functions.items;
    struct number_pair site = sites->keys.keys.items[ranking.items[0]];
    uint64_t site_ns = tally_at(tally, ranking.items[0], column)->sum;
    char *inner = text_fitted(functions[site.first].name, NAME_WIDTH);
    char *outer = text_fitted(site.second == NONE ? "" : functions[site.second].name, NAME_WIDTH);
    char *text = alloc_format(
        "%s of that is in %s%s%s",
        figure_percent((double)(site_ns < whole_ns ? site_ns : whole_ns), (double)whole_ns).text,
        inner, *outer ? " < " : "", outer);
    free(inner);
    free(outer);
    free(ranking.items);
    return text;
}

static uint64_t column_sum(const struct tally *tally, size_t column)
{
    uint64_t sum = 0;
    for (size_t key = 0; key < tally->key_count; key++)
        sum += tally_at(tally, key, column)->sum;
    return sum;
}

static void say_off_cpu(struct page *page, const struct sites *sites, const struct tally *tally,
                        double all_ns)
{
    uint64_t off_cpu_ns = sites->report->totals.off_cpu_ns;
    struct figure share = figure_percent((double)off_cpu_ns, all_ns);
    char *site = describe_top_site(sites, tally, OFF_CPU, off_cpu_ns);
    bool looked = !(sites->report->selection.processes.items[0]->flags &
                    (PROCESS_OUTSIDE_REFUSED | PROCESS_KEEPER_LOST));
    if (looked && column_sum(tally, OFF_CPU) < off_cpu_ns / 2)
        page_say(
            page, STYLE_PLAIN,
            "%s of the time is spent off the CPU, mostly not seen asleep: waiting for a free core?",
            share.text);
    else
        page_say(page, STYLE_PLAIN, "%s of the time is spent off the CPU%s%s.", share.text,
                 site ? "; " : "", site ? site : "");
    free(site);
}

static void say_hottest(struct page *page, const struct report *report, const json_t *top)
{
    char *name = text_fitted(row_text(top, "name"), NAME_IN_SENTENCE_WIDTH);
    page_say(page, STYLE_PLAIN, "%s takes the most CPU time: %s.", name,
             figure_percent(row_number(top, "share"), 1).text);
    double mean_s = row_number(top, "mean_s"), max_s = row_number(top, "max_s");
    if (report_has_several_ranks(report) && max_s - mean_s >= 0.1 * mean_s &&
        max_s - mean_s >= 0.05 * (double)selection_wall_ns(&report->selection) / 1e9)
        page_say(page, STYLE_PLAIN, "It is uneven: rank %.0f spends %s there, the mean rank %s.",
                 row_number(top, "slowest_rank"), figure_time(max_s * 1e9).text,
                 figure_time(mean_s * 1e9).text);
    free(name);
}

/* Whichever is larger comes first: the time off the CPU, or the time on it. */
static void print_answer(struct page *page, const struct report *report, const json_t *rows)
{
    const struct process_totals *totals = &report->totals;
    struct sites sites = {.report = report};
    number_sites(&sites);
    struct tally tally;
    tally_run(&tally, &report->selection, sites.keys.keys.count, COLUMN_COUNT, add_to_site, &sites);
    double all_ns = (double)(cpu_time_ns(totals->cpu) + totals->off_cpu_ns);
    double notable_ns = 0.1 * all_ns + 5e7 * (double)report->selection.processes.count;
    bool sleeps = (double)totals->off_cpu_ns >= notable_ns;
    bool mostly_sleeps = sleeps && totals->off_cpu_ns > cpu_time_ns(totals->cpu);
    page_gap(page);
    if (mostly_sleeps)
        say_off_cpu(page, &sites, &tally, all_ns);
    if (json_array_size(rows))
        say_hottest(page, report, json_array_get(rows, 0));
    if (sleeps && !mostly_sleeps)
        say_off_cpu(page, &sites, &tally, all_ns);
    char *site = describe_top_site(&sites, &tally, SYSTEM, column_sum(&tally, SYSTEM));
    if (site && (double)totals->cpu.system_ns >= notable_ns)
        page_say(page, STYLE_PLAIN, "%s of the time is spent in the kernel; %s.",
                 figure_percent((double)totals->cpu.system_ns, all_ns).text, site);
    free(site);
    tally_free(&tally);
    pair_numbering_free(&sites.keys);
    free(sites.key_of_call);
}

static void print_top(struct page *page, const struct report *report, json_t *rows,
                      const char *heading, size_t row_limit)
{
    bool several = report_has_several_ranks(report);
    const struct column columns[] = {
        {"label", heading, LOOK_TEXT, 0, several ? NAME_WIDTH - 6 : NAME_WIDTH + 10},
        {"calls", "calls", LOOK_COUNT, COLUMN_IF_ANY, 0},
        {"share", "share", LOOK_SHARE, COLUMN_IF_ANY, 0},
        {"min_s", "min", LOOK_SECONDS, COLUMN_IF_RANKS, 0},
        {"mean_s", several ? "mean" : "self", LOOK_SECONDS, 0, 0},
        {"max_s", "max", LOOK_SECONDS, COLUMN_IF_RANKS, 0},
        {"slowest_rank", "slowest", LOOK_RANK, COLUMN_IF_RANKS, 0},
        {"share", "", LOOK_BAR, COLUMN_IF_ANY, 0},
        {several ? NULL : "total_s", "total", LOOK_SECONDS, COLUMN_IF_ANY, 0},
        {0},
    };
    for (size_t i = 0; i < row_limit && i < json_array_size(rows); i++) {
        char *label = alloc_format("  %s", row_text(json_array_get(rows, i), "name"));
        row_set_text(json_array_get(rows, i), "label", label);
        free(label);
    }
    page_gap(page);
    if (json_array_size(rows))
        table_print_text(page, rows, columns, row_limit, several);
}

static void print_times(struct page *page, const struct report *report)
{
    const struct process_totals *totals = &report->totals;
    double ranks = (double)report->selection.processes.count;
    page_say(page, STYLE_PLAIN, "Time     %s user, %s system, %s off CPU%s%s",
             figure_time((double)totals->cpu.user_ns / ranks).text,
             figure_time((double)totals->cpu.system_ns / ranks).text,
             figure_time((double)totals->off_cpu_ns / ranks).text, ranks > 1 ? " per rank" : "",
             totals->working_threads > 1 ? ", over all threads" : "");
}

/* The many libraries of one MPI count as one. */
static void print_libraries(struct page *page, const struct report *report)
{
    json_t *rows = libraries_view.rows(report), *shares = json_object();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *role = row_text(row, "role");
        const char *name = !strcmp(role, "mpi")      ? "MPI"
                           : !strcmp(role, "openmp") ? "OpenMP runtime"
                                                     : file_base_name(row_text(row, "module"));
        json_object_set_new(shares, name,
                            json_real(row_number(shares, name) + row_number(row, "share")));
    }
    char *line = alloc_text("");
    int shown = 0;
    for (; shown < LIBRARIES_SHOWN; shown++) {
        const char *name, *largest = NULL;
        json_t *share;
        json_object_foreach(shares, name, share) if (json_real_value(share) >=
                                                     (largest ? row_number(shares, largest) : 0.02))
            largest = name;
        if (!largest)
            break;
        char *longer = alloc_format("%s%s%s %s", line, shown ? ", " : "", largest,
                                    figure_percent(row_number(shares, largest), 1).text);
        free(line);
        line = longer;
        json_object_del(shares, largest);
    }
    if (shown > 1)
        page_say(page, STYLE_PLAIN, "Code     %s", line);
    free(line);
    json_decref(shares);
    json_decref(rows);
}

static void print_memory(struct page *page, const struct report *report)
{
    const struct profile_process *largest = report->selection.processes.items[0];
    ARRAY_EACH (process, &report->selection.processes)
        if ((*process)->peak_resident_bytes > largest->peak_resident_bytes)
            largest = *process;
    struct figure peak = figure_bytes(largest->peak_resident_bytes);
    if (largest->peak_resident_bytes && report_has_several_ranks(report))
        page_say(page, STYLE_PLAIN, "Memory   peak %s resident, on rank %d", peak.text,
                 largest->rank);
    else if (largest->peak_resident_bytes)
        page_say(page, STYLE_PLAIN, "Memory   peak %s resident", peak.text);
}

static void print_others(struct page *page, const struct report *report)
{
    const struct profile_run *run = &report->profile->run;
    uint64_t count = run->unlisted_processes, cpu_ns = run->unlisted_cpu_ns;
    const struct profile_process *largest = NULL;
    ARRAY_EACH (process, &report->profile->processes) {
        if (process->rank != NO_RANK)
            continue;
        count++;
        cpu_ns += cpu_time_ns(process->cpu);
        largest = largest ? largest : process;
    }
    if (largest && !report->selection.request->pid &&
        cpu_ns >= cpu_time_ns(report->totals.cpu) / report->selection.processes.count / 20)
        page_say(page, STYLE_PLAIN,
                 "Others   %s of CPU in %llu other process%s, not counted above; the largest is %s "
                 "(--pid %d)",
                 figure_time((double)cpu_ns).text, (unsigned long long)count,
                 count == 1 ? "" : "es", largest->program, largest->pid);
}

static void print(struct page *page, const struct report *report, json_t *rows)
{
    print_answer(page, report, rows);
    print_top(page, report, rows, "Self CPU time, s", FUNCTIONS_SHOWN);
    json_t *regions = regions_view.rows(report);
    print_top(page, report, regions, "Regions: self wall time, s", REGIONS_SHOWN);
    json_decref(regions);
    print_times(page, report);
    print_libraries(page, report);
    print_memory(page, report);
    print_others(page, report);
}

const struct view summary_view = {"summary", "the answer, on one screen (the default)", make_rows,
                                  NULL, print};
