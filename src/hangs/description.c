/* The diagnosis as JSON: the suspects, and a sentence for each group of parties that wait alike. */
#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "hangs/case.h"
#include "views/page.h"

enum { MOST_GROUPS = 64, SUSPECTS_APART = 6 };

struct grouping {
    uint32_t *group_of; /* by party; NO_PARTY for those that are left out */
    uint32_t current;
};

static bool is_in_group(const struct hang_case *hang, const struct party *party, const void *model)
{
    const struct grouping *grouping = model;
    return grouping->group_of[party - hang->job->parties.items] == grouping->current;
}

static bool is_same(const struct hang_case *hang, const struct party *party, const void *model)
{
    (void)hang;
    return party == model;
}

/* Of the messages that it cannot have finished with. */
static const struct awaited_message *sole_message(const struct hang_case *hang,
                                                  const struct party *party)
{
    const struct awaited_ranks *senders = &case_of(hang, party)->senders;
    const struct awaited_message *found = NULL;
    if (senders->ranks.count + senders->anyone != 1)
        return NULL;
    ARRAY_EACH (message, &party->messages) {
        if (!senders->anyone && message->peer != senders->ranks.items[0])
            continue;
        if (found && found->sends == message->sends)
            return NULL;
        found = !found || found->sends ? message : found;
    }
    return found;
}

static char *words_for_message(const struct hang_case *hang, const struct party *party,
                               const struct awaited_message *message)
{
    char *tag = message->tag >= 0 ? alloc_format(" with tag %d", message->tag) : alloc_text("");
    bool has_peer = message->peer >= 0 && (size_t)message->peer < hang->job->ranks.count;
    uint64_t unreceived =
        has_peer && !message->sends ? traffic_unreceived(hang->job, message->peer, party->rank) : 0;
    char *text =
        !has_peer        ? alloc_format(" for a message%s from any rank", tag)
        : message->sends ? alloc_format(" for rank %d to receive its message%s", message->peer, tag)
        : unreceived     ? alloc_format(" for a message%s from rank %d, which has sent only others",
                                        tag, message->peer)
                         : alloc_format(" for a message%s from rank %d", tag, message->peer);
    free(tag);
    return text;
}

static char *prefixed(const char *format, char *words)
{
    char *text = alloc_format(format, words);
    free(words);
    return text;
}

static char *words_for_lock(const struct hang_case *hang, const struct party *party)
{
    if (party->holder == ENDED_PARTY)
        return alloc_text(" for a lock whose holder has ended");
    const struct party *holder = &hang->job->parties.items[party->holder];
    return holder == party ? alloc_text(" for a lock that it holds itself")
                           : alloc_format(" for a lock that thread %d %s", holder->thread,
                                          party->holder_is_certain ? "holds" : "took last");
}

static char *words_for_awaited(const struct hang_case *hang, const struct party *party,
                               bool is_alone)
{
    const struct party_case *own = case_of(hang, party);
    const rank_list *absent =
        own->meeting != NO_MEETING ? &hang->meetings.items[own->meeting].absent.ranks : NULL;
    if (absent && absent->count)
        return prefixed(" for %s", words_for_ranks(absent));
    if (party->holder != NO_PARTY)
        return words_for_lock(hang, party);
    if (is_alone && sole_message(hang, party))
        return words_for_message(hang, party, sole_message(hang, party));
    return is_alone && own->senders.ranks.count
               ? prefixed(" for %s", words_for_ranks(&own->senders.ranks))
               : alloc_text("");
}

static const char *verb_for(enum posture_kind kind, bool several)
{
    switch (kind) {
    case POSTURE_STOPPED:
        return several ? "are stopped" : "is stopped";
    case POSTURE_HELD:
        return several ? "are held" : "is held";
    case POSTURE_CRASHED:
        return several ? "have crashed" : "has crashed";
    case POSTURE_ASLEEP:
        return several ? "sleep" : "sleeps";
    case POSTURE_POLLING:
        return several ? "poll" : "polls";
    default:
        return several ? "are" : "is";
    }
}

static char *make_sentence(const struct hang_case *hang, const struct party *party,
                           const struct grouping *grouping, size_t members)
{
    size_t count;
    char *who = words_for_parties(hang, members == 1 ? is_same : is_in_group,
                                  members == 1 ? (const void *)party : grouping, &count);
    char *awaited = words_for_awaited(hang, party, members == 1);
    char *place = words_for_place(party_place(hang->job, party));
    char *root = party->collective.group && party->collective.root >= 0
                     ? alloc_format(" with root %d", party->collective.root)
                     : alloc_text("");
    enum posture_kind kind = party->posture.kind;
    char *text = kind == POSTURE_ENDED
                     ? alloc_format("%s %s ended.", who, count > 1 ? "have" : "has")
                 : kind == POSTURE_UNSEEN
                     ? alloc_format("%s %s no record.", who, count > 1 ? "have" : "has")
                     : alloc_format("%s %s in %s%s%s%s.", who, verb_for(kind, count > 1), place,
                                    root, *awaited ? ", waiting" : "", awaited);
    text[0] = (char)toupper(text[0]);
    free(who);
    free(awaited);
    free(place);
    free(root);
    return text;
}

static void append_distinct(json_t *numbers, int number)
{
    size_t count = json_array_size(numbers);
    if (!count || json_integer_value(json_array_get(numbers, count - 1)) != number)
        json_array_append_new(numbers, json_integer(number));
}

static json_t *describe_group(const struct hang_case *hang, const struct party *first,
                              const struct grouping *grouping)
{
    json_t *row =
        json_pack("{s[] s[] sb}", "ranks", "threads", "suspect", case_of(hang, first)->is_suspect);
    size_t members = 0;
    uint64_t waited_ns = 0;
    ARRAY_EACH (party, &hang->job->parties) {
        if (!is_in_group(hang, party, grouping))
            continue;
        members++;
        waited_ns = party->posture.ns > waited_ns ? party->posture.ns : waited_ns;
        append_distinct(json_object_get(row, "ranks"), party->rank);
        if (party->rank == first->rank)
            json_array_append_new(json_object_get(row, "threads"), json_integer(party->thread));
    }
    json_object_update(row, (json_t *)party_place(hang->job, first));
    row_set_seconds(row, "wait_s", posture_waits(first->posture.kind) ? waited_ns : 0);
    char *text = make_sentence(hang, first, grouping, members);
    row_set_text(row, "text", text);
    free(text);
    return row;
}

/* Suspects come first, then those that wait with them, then those that wait for them. */
enum circle { CIRCLE_SUSPECTS, CIRCLE_KNOT, CIRCLE_WAITING, CIRCLE_NONE };

static enum circle circle_of(const struct hang_case *hang, const struct party *party)
{
    const struct wait_node *node = node_of(hang, party);
    if (case_of(hang, party)->is_suspect)
        return CIRCLE_SUSPECTS;
    if (node->is_reached && node->is_end && party->posture.kind != POSTURE_IDLE)
        return CIRCLE_KNOT;
    bool waits = posture_waits(party->posture.kind) && node->own != OUTLOOK_GOES_ON;
    bool matters =
        posture_is_in_mpi(party->posture.kind) ? node->is_reached || node->outlook <= hang->verdict
        : party->posture.kind == POSTURE_FOR_THREAD && party->thread
            ? false
            : node->is_reached && hang->job->ranks.items[party->rank].threads_may_call_mpi;
    return waits && matters ? CIRCLE_WAITING : CIRCLE_NONE;
}

static json_t *describe_groups(const struct hang_case *hang)
{
    const struct standstill *job = hang->job;
    struct grouping grouping = {alloc_zeroed(job->parties.count, sizeof(uint32_t)), 0};
    memset(grouping.group_of, 0xff, job->parties.count * sizeof(uint32_t));
    struct pair_numbering keys = {0};
    ARRAY(uint32_t) firsts = {0};
    for (enum circle circle = CIRCLE_SUSPECTS; circle < CIRCLE_NONE; circle++) {
        for (uint32_t i = 0; i < job->parties.count; i++) {
            const struct party *party = &job->parties.items[i];
            if (circle_of(hang, party) != circle)
                continue;
            bool apart =
                circle < CIRCLE_WAITING && party->messages.count && firsts.count < SUSPECTS_APART;
            bool is_shared = hang->parties[i].meeting != NO_MEETING;
            uint64_t partner =
                (uint64_t)hang->parties[i].meeting << 32 | (apart ? i : party->holder);
            grouping.group_of[i] =
                pair_number(&keys,
                            (uint64_t)party->place << 32 | party->posture.kind << 8 |
                                (circle == CIRCLE_SUSPECTS && !is_shared) << 1 | apart,
                            partner);
            if (grouping.group_of[i] == firsts.count)
                ARRAY_PUSH(&firsts, i);
        }
    }
    json_t *rows = json_array();
    for (; grouping.current < firsts.count && grouping.current < MOST_GROUPS; grouping.current++)
        json_array_append_new(
            rows,
            describe_group(hang, &job->parties.items[firsts.items[grouping.current]], &grouping));
    pair_numbering_free(&keys);
    free(firsts.items);
    free(grouping.group_of);
    return rows;
}

json_t *description_make(const struct hang_case *hang)
{
    static const char *const kinds[] = {
        [OUTLOOK_NEVER] = "deadlock", [OUTLOOK_UNKNOWN] = "stalled", [OUTLOOK_GOES_ON] = "waiting"};
    json_t *description =
        json_pack("{ss s[]}", "kind",
                  kinds[hang->verdict == OUTLOOK_NEVER && hang->rests_on_polls ? OUTLOOK_UNKNOWN
                                                                               : hang->verdict],
                  "suspects");
    ARRAY_EACH (party, &hang->job->parties)
        if (case_of(hang, party)->is_suspect)
            append_distinct(json_object_get(description, "suspects"), party->rank);
    row_set_seconds(description, "wait_s", hang->waited_ns);
    char *text = verdict_words(hang);
    row_set_text(description, "text", text);
    free(text);
    json_object_set_new(description, "groups", describe_groups(hang));
    return description;
}
