/* A finding for each place at which much time goes into waiting. */
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "views/findings.h"
#include "views/wait_rows.h"

enum { NAME_WIDTH = 120 };

/* Of the run's length. */
#define LEAST_SHARE 0.05
#define LEAST_SHARE_IN_BRIEF_RUN 0.1
#define LEAST_SHARE_AT_ONE_PLACE 0.2
#define LEAST_SHARE_BY_TURNS 0.3

#define NOISE_S 0.25
#define LEAST_COST_S 0.05

/* Seconds by rank, or by rank and thread. */
struct ledger {
    struct pair_numbering sides;
    ARRAY(double) seconds;
};

/* The waits of one kind at one place. */
struct place {
    json_t *longest; /* as a row */
    struct ledger waiters, culprits;
    struct ledger activities; /* by function */
    double seen_s;
};

static void ledger_add(struct ledger *ledger, uint64_t first, uint64_t second, double seconds)
{
    uint32_t side = pair_number(&ledger->sides, first, second);
    if (side == ledger->seconds.count)
        ARRAY_PUSH(&ledger->seconds, 0);
    ledger->seconds.items[side] += seconds;
}

static void add_side(struct ledger *ledger, const struct wait_line *line, int rank, uint32_t thread,
                     double seconds)
{
    ledger_add(ledger, rank < 0 ? 0 : (uint64_t)rank,
               line->largest.reason < WAIT_BARRIER ? 0 : thread, seconds);
}

static void add_waiter(struct ledger *ledger, const struct wait_line *line, double seconds)
{
    add_side(ledger, line, line->process->rank, line->largest.thread, seconds);
}

static void add_culprit(struct ledger *ledger, const struct wait_line *line, double seconds)
{
    const struct wait *wait = &line->largest;
    if (wait->for_thread != NO_THREAD)
        add_side(ledger, line, wait->for_rank == NO_RANK ? line->process->rank : wait->for_rank,
                 wait->for_thread, seconds);
}

static bool delays(const struct wait_line *line, const char *kind)
{
    return strcmp(wait_line_kind(line), kind) == 0 && !wait_line_is_aside(line);
}

static void ledger_free(struct ledger *ledger)
{
    pair_numbering_free(&ledger->sides);
    free(ledger->seconds.items);
}

static double ledger_extreme(const struct ledger *ledger, int sign)
{
    double extreme = ledger->seconds.count ? ledger->seconds.items[0] : 0;
    ARRAY_EACH (seconds, &ledger->seconds)
        extreme = sign * *seconds > sign * extreme ? *seconds : extreme;
    return extreme;
}

static int rising(const void *first, const void *second)
{
    return COMPARE(*(const long *)first, *(const long *)second);
}

/* The ranks or threads with at least a fifth of the largest entry. */
static number_list ledger_leaders(const struct ledger *ledger, bool threads)
{
    ARRAY(long) numbers = {0};
    double most_s = ledger_extreme(ledger, 1);
    for (size_t i = 0; i < ledger->seconds.count; i++)
        if (5 * ledger->seconds.items[i] >= most_s)
            ARRAY_PUSH(&numbers, (long)(threads ? ledger->sides.keys.items[i].second
                                                : ledger->sides.keys.items[i].first));
    ARRAY_SORT(&numbers, rising);
    number_list list = {0};
    for (size_t i = 0; i < numbers.count; i++)
        if (!i || numbers.items[i] != numbers.items[i - 1])
            number_list_add(&list, numbers.items[i], numbers.items[i]);
    free(numbers.items);
    return list;
}

struct party {
    char *name;
    bool is_one;
};

static struct party name_party(const struct ledger *ledger, bool threads, const char *noun)
{
    number_list list = ledger_leaders(ledger, threads);
    struct party party = {
        list.count ? number_list_describe(&list, noun) : alloc_text("another thread"),
        !list.count || (list.count == 1 && list.items->first == list.items->last)};
    free(list.items);
    return party;
}

/* A busy machine makes all wait for each other a little. What counts is that some wait more than
 * others, or that all wait a lot. */
static bool is_uneven_overall(const wait_lines *lines, const char *kind, double wall_s)
{
    struct ledger ledger = {0};
    ARRAY_EACH (line, lines) {
        if (!delays(line, kind))
            continue;
        add_waiter(&ledger, line, (double)line->ns / 1e9);
        add_culprit(&ledger, line, 0);
    }
    double most_s = ledger_extreme(&ledger, 1),
           least_s = strcmp(kind, "lock") ? ledger_extreme(&ledger, -1) : 0;
    ledger_free(&ledger);
    return most_s >= LEAST_COST_S && (most_s - least_s >= LEAST_SHARE * wall_s + NOISE_S ||
                                      most_s - least_s >= LEAST_SHARE_IN_BRIEF_RUN * wall_s ||
                                      least_s >= LEAST_SHARE_BY_TURNS * wall_s);
}

/* As when one rank is slow in one phase and another in the next, so that the totals are even. */
static bool is_one_sided(const struct place *place, double wall_s)
{
    double least_s = place->waiters.seconds.count > 1 ? ledger_extreme(&place->waiters, -1) : 0;
    return ledger_extreme(&place->waiters, 1) - least_s >=
           LEAST_SHARE_AT_ONE_PLACE * wall_s + LEAST_COST_S;
}

static void add_line(struct place *place, const struct wait_line *line)
{
    double wait_s = (double)line->ns / 1e9;
    add_waiter(&place->waiters, line, wait_s);
    add_culprit(&place->waiters, line, 0);
    add_culprit(&place->culprits, line, wait_s);
    if (!line->meanwhile_ns)
        return;
    place->seen_s += wait_s;
    ledger_add(&place->activities, line->meanwhile, 0,
               wait_s * ((double)line->meanwhile_ns / (double)line->seen_ns));
}

/* Seconds by name, which functions may share. */
static json_t *name_activities(const struct profile *profile, const struct ledger *ledger)
{
    json_t *activities = json_object();
    for (size_t i = 0; i < ledger->seconds.count; i++) {
        char *name = text_valid(profile->functions.items[ledger->sides.keys.items[i].first].name);
        json_object_set_new(activities, name,
                            json_real(row_number(activities, name) + ledger->seconds.items[i]));
        free(name);
    }
    return activities;
}

static char *describe_meanwhile(const struct place *place, json_t *activities, struct party late)
{
    const char *function = json_largest_key(activities);
    if (!function)
        return alloc_format("No sample shows what %s %s meanwhile.", late.name,
                            late.is_one ? "does" : "do");
    double share = row_number(activities, function) / place->seen_s;
    char *whole = row_text_is(place->longest, "meanwhile", function)
                      ? wait_rows_meanwhile(place->longest)
                      : alloc_text(function);
    char *name = text_fitted(whole, NAME_WIDTH);
    char *part = share < 0.75 ? alloc_format(", for %s of that time", figure_percent(share, 1).text)
                              : alloc_text("");
    char *text =
        alloc_format("Meanwhile %s %s in %s%s.", late.name, late.is_one ? "is" : "are", name, part);
    free(whole);
    free(name);
    free(part);
    return text;
}

/* Where a library wraps every MPI call, only the region tells places apart. */
static char *describe_place(const json_t *row)
{
    char *call = wait_rows_place(row, "call");
    char *place = alloc_format(row_text(row, "region") ? "%s, region %s" : "%s", call,
                               row_text(row, "region"));
    free(call);
    return place;
}

static char *describe_scope(const struct report *report, const struct place *place, bool threads)
{
    if (!threads || !report_has_several_ranks(report))
        return alloc_text("");
    struct party ranks = name_party(&place->waiters, false, "rank");
    char *text = alloc_format(" of %s", ranks.name);
    free(ranks.name);
    return text;
}

static char *describe(const struct report *report, const struct place *place, double cost_s,
                      double wall_s)
{
    bool threads = !row_text_is(place->longest, "kind", "mpi");
    struct party waiters = name_party(&place->waiters, threads, threads ? "Thread" : "Rank");
    struct party late = name_party(&place->culprits, threads, threads ? "thread" : "rank");
    bool by_turns = !late.is_one && strcasecmp(waiters.name, late.name) == 0;
    char *scope = describe_scope(report, place, threads), *where = describe_place(place->longest);
    json_t *activities = name_activities(report->profile, &place->activities);
    char *meanwhile =
        describe_meanwhile(place, activities, by_turns ? (struct party){"the other", true} : late);
    json_decref(activities);
    char *text =
        alloc_format("%s%s %s %s (%s of %s time) for %s, in %s. %s", waiters.name, scope,
                     waiters.is_one ? "waits" : "wait up to", figure_time(cost_s * 1e9).text,
                     figure_percent(cost_s, wall_s).text, waiters.is_one ? "its" : "their",
                     by_turns ? "each other" : late.name, where, meanwhile);
    char *texts[] = {waiters.name, late.name, scope, where, meanwhile};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    return text;
}

typedef ARRAY(struct place) place_list;

/* Contexts that are described alike are one place. */
static place_list gather_places(const struct profile *profile, const wait_lines *lines,
                                const char *kind)
{
    struct text_numbering names = {0};
    place_list places = {0};
    uint32_t *numbers = alloc_zeroed(profile->contexts.count, sizeof *numbers); /* plus one */
    ARRAY_EACH (line, lines) {
        if (!delays(line, kind))
            continue;
        uint32_t *number = &numbers[line->largest.context];
        if (!*number) {
            json_t *row = json_object();
            wait_line_describe(row, profile, line);
            char *name = describe_place(row);
            *number = text_number(&names, name) + 1;
            if (*number > places.count)
                ARRAY_PUSH(&places, (struct place){.longest = json_incref(row)});
            free(name);
            json_decref(row);
        }
        add_line(&places.items[*number - 1], line);
    }
    free(numbers);
    text_numbering_free(&names);
    return places;
}

/* Many small waits may add up to too much. The largest then stands for them. */
static void add_kind(json_t *findings, const struct report *report, const wait_lines *lines,
                     const char *kind, double wall_s)
{
    place_list places = gather_places(report->profile, lines, kind);
    bool is_uneven = is_uneven_overall(lines, kind, wall_s);
    ARRAY_EACH (place, &places) {
        double cost_s = ledger_extreme(&place->waiters, 1);
        if (is_one_sided(place, wall_s) ||
            (is_uneven && (place == places.items || cost_s >= LEAST_SHARE * wall_s + LEAST_COST_S)))
            findings_add(findings, strcmp(kind, "lock") ? "imbalance" : "lock-contention", cost_s,
                         describe(report, place, cost_s, wall_s));
        ledger_free(&place->waiters);
        ledger_free(&place->culprits);
        ledger_free(&place->activities);
        json_decref(place->longest);
    }
    free(places.items);
}

void findings_add_waits(json_t *findings, const struct report *report)
{
    static const char *const kinds[] = {"mpi", "openmp", "lock"};
    double wall_s = (double)selection_wall_ns(&report->selection) / 1e9;
    wait_lines lines = wait_lines_of(report);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        add_kind(findings, report, &lines, kinds[i], wall_s);
    free(lines.items);
}
