/* The first sentences of a diagnosis: what kind of hang it is, and whose. */
#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "hangs/case.h"
#include "views/page.h"

enum { CYCLE_SHOWN = 8 };

struct phrase {
    char *who;
    size_t count;
};

static struct phrase phrase_for(const struct hang_case *hang, party_test *belongs,
                                const void *model)
{
    struct phrase phrase;
    phrase.who = words_for_parties(hang, belongs, model, &phrase.count);
    return phrase;
}

static const char *either(struct phrase phrase, const char *one, const char *several)
{
    return phrase.count > 1 ? several : one;
}

static bool is_suspect(const struct hang_case *hang, const struct party *party, const void *unused)
{
    (void)unused;
    return case_of(hang, party)->is_suspect;
}

static bool is_suspect_like(const struct hang_case *hang, const struct party *party,
                            const void *model)
{
    const struct party *suspect = model;
    return case_of(hang, party)->is_suspect && party->place == suspect->place &&
           party->posture.kind == suspect->posture.kind;
}

static bool is_waiting(const struct hang_case *hang, const struct party *party, const void *unused)
{
    (void)unused;
    return case_of(hang, party)->is_stalled && node_of(hang, party)->is_reached &&
           !case_of(hang, party)->is_suspect;
}

static bool shares_knot(const struct hang_case *hang, const struct party *party, const void *model)
{
    return node_of(hang, party)->knot == node_of(hang, model)->knot;
}

static bool shares_meeting(const struct hang_case *hang, const struct party *party,
                           const void *model)
{
    return case_of(hang, party)->meeting == case_of(hang, model)->meeting;
}

static bool has_finished(const struct hang_case *hang, const struct party *party)
{
    return party->posture.kind == POSTURE_ENDED ||
           strcmp(party_call(hang->job, party), "MPI_Finalize") == 0;
}

static const struct party *first_with(const struct hang_case *hang, party_test *test,
                                      const void *model)
{
    ARRAY_EACH (party, &hang->job->parties)
        if (test(hang, party, model))
            return party;
    return NULL;
}

static bool is_in_other_meeting(const struct hang_case *hang, const struct party *party,
                                const void *model)
{
    return shares_knot(hang, party, model) && case_of(hang, party)->meeting != NO_MEETING &&
           !shares_meeting(hang, party, model);
}

static bool rank_has_finished(const struct hang_case *hang, int rank)
{
    PARTIES_OF (party, hang->job, &hang->job->ranks.items[rank])
        if (has_finished(hang, party))
            return true;
    return false;
}

/* It waits for messages with ranks that will make no further call. */
static bool is_forsaken(const struct hang_case *hang, const struct party *party, const void *unused)
{
    (void)unused;
    const struct awaited_ranks *senders = &case_of(hang, party)->senders;
    bool forsaken = node_of(hang, party)->is_reached && party->messages.count &&
                    (node_of(hang, party)->is_end || case_of(hang, party)->is_stalled);
    ARRAY_EACH (rank, &senders->ranks)
        forsaken = forsaken && rank_has_finished(hang, *rank);
    for (int rank = 0; forsaken && senders->anyone && (size_t)rank < hang->job->ranks.count; rank++)
        forsaken = rank == party->rank || rank_has_finished(hang, rank);
    return forsaken;
}

static char *of_forsaken(const struct hang_case *hang, const struct party *party)
{
    const rank_list *peers = &case_of(hang, party)->senders.ranks;
    bool sends = true;
    ARRAY_EACH (message, &party->messages)
        sends &= message->sends;
    char *finished = peers->count ? words_for_ranks(peers) : alloc_text("all other ranks");
    char *text = alloc_format("rank %d has a %s: %s %s finished", party->rank,
                              sends ? "send with no receiver" : "receive with no sender", finished,
                              peers->count == 1 ? "has" : "have");
    free(finished);
    return text;
}

static char *of_collective(const struct hang_case *hang, const struct party *suspect,
                           const struct party *other)
{
    bool meets = case_of(hang, suspect)->meeting != NO_MEETING;
    struct phrase few = phrase_for(hang, meets ? shares_meeting : is_suspect_like, suspect);
    struct phrase rest = phrase_for(hang, shares_meeting, other);
    const char *theirs = party_call(hang->job, other), *own = party_call(hang->job, suspect);
    const char *are = either(rest, "is", "are");
    char *text;
    if (meets && has_finished(hang, other))
        text = alloc_format("%s skipped the %s that %s %s in", rest.who, own, few.who,
                            either(few, "is", "are"));
    else if (meets && !has_finished(hang, suspect) &&
             suspect->collective.group != other->collective.group)
        text = alloc_format(
            "%s and %s wait for each other, in collective calls on different communicators",
            few.who, rest.who);
    else if (suspect->messages.count && !meets)
        text = alloc_format("%s %s still in %s, but %s %s gone on to %s", few.who,
                            either(few, "is", "are"), own, rest.who, either(rest, "has", "have"),
                            theirs);
    else if (!meets || has_finished(hang, suspect))
        text = alloc_format("%s %s the %s that %s %s in", few.who,
                            has_finished(hang, suspect)
                                ? "skipped"
                                : either(few, "has not called", "have not called"),
                            theirs, rest.who, are);
    else if (strcmp(own, theirs) != 0)
        text = alloc_format("%s skipped the %s that %s %s in, or called %s in its place", few.who,
                            theirs, rest.who, are, own);
    else
        text = alloc_format("%s called %s %s than %s", few.who, own,
                            suspect->collective.root != other->collective.root ? "with another root"
                            : suspect->collective.number != other->collective.number
                                ? "after another number of collective calls"
                                : "on another communicator",
                            rest.who);
    free(few.who);
    free(rest.who);
    return text;
}

/* Such as ": 0 > 1 > 2 > 0", if each waits for just one. */
static char *trace_cycle(const struct hang_case *hang, const struct party *start)
{
    char *text = alloc_format(", in the cycle %d", start->rank);
    const struct party *at = start;
    for (int length = 0; at && length < CYCLE_SHOWN; length++) {
        const rank_list *next = &case_of(hang, at)->senders.ranks;
        at = NULL;
        if (next->count == 1)
            PARTIES_OF (party, hang->job, &hang->job->ranks.items[next->items[0]])
                at = party->messages.count ? party : at;
        char *longer = alloc_format("%s > %d", text, at ? at->rank : 0);
        free(text);
        text = longer;
        if (at == start && length > 1)
            return text;
        at = at == start ? NULL : at;
    }
    free(text);
    return alloc_text("");
}

static char *of_cycle(const struct hang_case *hang, const struct party *suspect)
{
    struct phrase knot = phrase_for(hang, shares_knot, suspect);
    char *cycle = trace_cycle(hang, suspect);
    char *text = knot.count > 1 ? alloc_format("%s wait for each other%s", knot.who,
                                               suspect->holder_is_certain ? "'s locks" : cycle)
                 : suspect->holder == ENDED_PARTY
                     ? alloc_format("%s waits for a lock whose holder has ended", knot.who)
                     : alloc_format("%s waits for itself", knot.who);
    free(cycle);
    free(knot.who);
    return text;
}

static char *of_ended(const struct hang_case *hang)
{
    struct phrase ended = phrase_for(hang, is_suspect, NULL),
                  waiting = phrase_for(hang, is_waiting, NULL);
    char *text =
        alloc_format("%s %s for %s, which %s ended", waiting.who, either(waiting, "waits", "wait"),
                     ended.who, either(ended, "has", "have"));
    free(ended.who);
    free(waiting.who);
    return text;
}

static char *of_deadlock(const struct hang_case *hang, const struct party *suspect,
                         const char *time)
{
    const struct party *forsaken = first_with(hang, is_forsaken, NULL);
    const struct party *other = first_with(hang, is_in_other_meeting, suspect);
    char *cause = forsaken                                 ? of_forsaken(hang, forsaken)
                  : suspect->posture.kind == POSTURE_ENDED ? of_ended(hang)
                  : other                                  ? of_collective(hang, suspect, other)
                                                           : of_cycle(hang, suspect);
    char *text =
        hang->rests_on_polls
            ? alloc_format("Stalled: %s. It has lasted %s, but a loop of polls may yet give up.",
                           cause, time)
            : alloc_format("Deadlock: %s. It has lasted %s.", cause, time);
    free(cause);
    return text;
}

static char *of_stall(const struct hang_case *hang, const struct party *suspect, const char *time)
{
    struct phrase blocked = phrase_for(hang, is_suspect_like, suspect);
    char *place = words_for_place(party_place(hang->job, suspect));
    uint32_t meeting = case_of(hang, suspect)->meeting;
    bool all_came = meeting != NO_MEETING && !hang->meetings.items[meeting].absent.ranks.count;
    char *text = alloc_format(
        "Stalled: %s %s been in %s for %s. %s", blocked.who, either(blocked, "has", "have"), place,
        time,
        hang->verdict == OUTLOOK_GOES_ON ? "That is no proof of a hang: other ranks still work."
        : all_came
            ? "All members have called it, so look at their counts, the network or the file system."
        : suspect->posture.kind == POSTURE_FOR_THREAD
            ? "No other thread is at work to wake it."
            : "Nothing else moves, and Hookline cannot see what this waits for.");
    free(place);
    free(blocked.who);
    return text;
}

static char *of_waiting(const struct hang_case *hang, const struct party *suspect, const char *time)
{
    struct phrase waiting = phrase_for(hang, is_waiting, NULL),
                  late = phrase_for(hang, is_suspect_like, suspect);
    char *place = words_for_place(party_place(hang->job, suspect));
    enum posture_kind kind = suspect->posture.kind;
    const char *is = either(late, "is", "are");
    char *whereabouts = kind == POSTURE_UNSEEN ? alloc_text("of which there is no record")
                                               : alloc_format("which %s in %s", is, place);
    char *text = alloc_format(
        "%s %s been waiting for %s, %s. That has lasted %s, but is no proof of a hang: %s %s %s.",
        waiting.who, either(waiting, "has", "have"), late.who, whereabouts, time,
        either(late, "it", "they"), kind == POSTURE_UNSEEN || posture_waits(kind) ? "may" : is,
        kind == POSTURE_WORKING   ? "still computing"
        : kind == POSTURE_HELD    ? "held for a debugger"
        : kind == POSTURE_CRASHED ? "held for a debugger, after a crash"
        : kind == POSTURE_STOPPED ? "stopped, by a signal or a debugger"
        : kind == POSTURE_ASLEEP  ? "asleep, and may wake"
                                  : "yet go on");
    text[0] = (char)toupper(text[0]);
    free(whereabouts);
    free(place);
    free(waiting.who);
    free(late.who);
    return text;
}

static bool is_first_choice(const struct hang_case *hang, const struct party *party,
                            const void *unused)
{
    return is_suspect(hang, party, unused) && party->posture.kind != POSTURE_ASLEEP &&
           party->posture.kind != POSTURE_FOR_THREAD;
}

char *verdict_words(const struct hang_case *hang)
{
    const struct party *suspect = first_with(hang, is_first_choice, NULL);
    suspect = suspect ? suspect : first_with(hang, is_suspect, NULL);
    struct figure time = figure_time((double)hang->waited_ns);
    if (!suspect)
        return alloc_format("Stalled: nothing has moved for %s.", time.text);
    if (hang->verdict == OUTLOOK_NEVER)
        return of_deadlock(hang, suspect, time.text);
    return node_of(hang, suspect)->own == OUTLOOK_GOES_ON ? of_waiting(hang, suspect, time.text)
                                                          : of_stall(hang, suspect, time.text);
}
