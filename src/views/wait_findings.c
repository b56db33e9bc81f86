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
    const json_t *longest;
    struct ledger waiters, culprits;
    json_t *activities; /* seconds by function */
    double seen_s;
};

static void ledger_add(struct ledger *ledger, const json_t *row, const char *rank_key,
                       const char *thread_key, double seconds)
{
    if (!json_is_integer(json_object_get(row, thread_key)))
        return;
    uint64_t thread = row_text_is(row, "kind", "mpi") ? 0 : (uint64_t)row_number(row, thread_key);
    uint32_t side = pair_number(&ledger->sides, (uint64_t)row_number(row, rank_key), thread);
    ARRAY_EXTEND(&ledger->seconds, (size_t)side + 1);
    ledger->seconds.items[side] += seconds;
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
static bool is_uneven_overall(const json_t *rows, const char *kind, double wall_s)
{
    struct ledger ledger = {0};
    JSON_EACH (row, rows) {
        if (!row_text_is(row, "kind", kind))
            continue;
        ledger_add(&ledger, row, "rank", "thread", row_number(row, "wait_s"));
        ledger_add(&ledger, row, "for_rank", "for_thread", 0);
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

static void add_row(struct place *place, const json_t *row)
{
    double wait_s = row_number(row, "wait_s");
    if (!place->longest)
        *place = (struct place){.longest = row, .activities = json_object()};
    ledger_add(&place->waiters, row, "rank", "thread", wait_s);
    ledger_add(&place->waiters, row, "for_rank", "for_thread", 0);
    ledger_add(&place->culprits, row, "for_rank", "for_thread", wait_s);
    const char *meanwhile = row_text(row, "meanwhile");
    if (!meanwhile)
        return;
    place->seen_s += wait_s;
    json_object_set_new(place->activities, meanwhile,
                        json_real(row_number(place->activities, meanwhile) +
                                  wait_s * row_number(row, "meanwhile_share")));
}

static char *describe_meanwhile(const struct place *place, struct party late)
{
    const char *function = json_largest_key(place->activities);
    if (!function)
        return alloc_format("No sample shows what %s %s meanwhile.", late.name,
                            late.is_one ? "does" : "do");
    double share = row_number(place->activities, function) / place->seen_s;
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
    char *meanwhile =
        describe_meanwhile(place, by_turns ? (struct party){"the other", true} : late);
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

/* Many small waits may add up to too much. The largest then stands for them. */
static void add_kind(json_t *findings, const struct report *report, const json_t *rows,
                     const char *kind, double wall_s)
{
    struct text_numbering names = {0};
    ARRAY(struct place) places = {0};
    JSON_EACH (row, rows) {
        if (!row_text_is(row, "kind", kind))
            continue;
        char *name = describe_place(row);
        uint32_t number = text_number(&names, name);
        ARRAY_EXTEND(&places, (size_t)number + 1);
        add_row(&places.items[number], row);
        free(name);
    }
    bool is_uneven = is_uneven_overall(rows, kind, wall_s);
    ARRAY_EACH (place, &places) {
        double cost_s = ledger_extreme(&place->waiters, 1);
        if (is_one_sided(place, wall_s) ||
            (is_uneven && (place == places.items || cost_s >= LEAST_SHARE * wall_s + LEAST_COST_S)))
            findings_add(findings, strcmp(kind, "lock") ? "imbalance" : "lock-contention", cost_s,
                         describe(report, place, cost_s, wall_s));
        ledger_free(&place->waiters);
        ledger_free(&place->culprits);
        json_decref(place->activities);
    }
    free(places.items);
    text_numbering_free(&names);
}

void findings_add_waits(json_t *findings, const struct report *report)
{
    static const char *const kinds[] = {"mpi", "openmp", "lock"};
    double wall_s = (double)selection_wall_ns(&report->selection) / 1e9;
    json_t *rows = wait_rows_that_delay(report);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        add_kind(findings, report, rows, kinds[i], wall_s);
    json_decref(rows);
}
