#include "hangs/standstill.h"

#include <string.h>

#include "arch/clock.h"
#include "base/alloc.h"
#include "hangs/thread_place.h"

enum { MOST_RANKS = 1 << 22 };

/* Ranks that end this shortly before the rest bring the job down; they do not leave it hanging. */
#define AFTER_FAILURE_NS (10 * NS_PER_S)
#define AFTER_SIGNAL_NS (120 * NS_PER_S)

/* More between two records of running ranks is taken for a difference of their clocks. */
#define LONGEST_LAG_NS (120 * NS_PER_S)

static uint32_t keep_place(struct standstill *job, json_t *place)
{
    if (!job->places)
        job->places = json_array();
    char *text = alloc_checked(json_dumps(place, JSON_COMPACT));
    uint32_t number = text_number(&job->place_texts, text);
    if (number == json_array_size(job->places))
        json_array_append(job->places, place);
    json_decref(place);
    free(text);
    return number;
}

const char *party_call(const struct standstill *job, const struct party *party)
{
    const char *call = row_text(party_place(job, party), "call");
    return call ? call : "";
}

static void stand_for_rank(struct standstill *job, int number, enum posture_kind kind)
{
    struct standing_rank *rank = &job->ranks.items[number];
    if (!rank->party_count) {
        rank->first_party = (uint32_t)job->parties.count;
        rank->party_count = 1;
        ARRAY_PUSH(&job->parties, (struct party){.rank = number,
                                                 .holder = NO_PARTY,
                                                 .place = keep_place(job, json_object())});
    }
    PARTIES_OF (party, job, rank)
        party->posture = (struct posture){POSTURE_IDLE, 0};
    job->parties.items[rank->first_party].posture.kind = kind;
}

static int by_peer(const void *first, const void *second)
{
    return COMPARE(((const struct mpi_peer *)first)->rank, ((const struct mpi_peer *)second)->rank);
}

static void copy_counts(struct standing_rank *rank, const struct image *image)
{
    const struct mpi_item *mpi = image_item(&image->process, STREAM_MPI, 0);
    rank->threads_may_call_mpi = !mpi || mpi->flags & MPI_FLAG_THREAD_MULTIPLE;
    const struct mpi_peer *peer;
    for (size_t i = 0; (peer = image_item(&image->process, STREAM_MPI_PEERS, i)); i++)
        ARRAY_PUSH(&rank->peers, *peer);
    ARRAY_SORT(&rank->peers, by_peer);
    const struct mpi_group *group;
    for (size_t i = 0; (group = image_item(&image->process, STREAM_MPI_GROUPS, i)); i++)
        ARRAY_PUSH(&rank->groups, *group);
    ARRAY_EACH (slot, &image->slots) {
        const struct mpi_site *site;
        for (size_t i = 0; (site = image_item(slot, STREAM_MPI_SITES, i)); i++) {
            if (!site->live_requests)
                continue;
            struct mpi_name name = image_mpi_name(slot, i);
            rank->has_open_sends |= strcasestr(name.text, "send") != NULL;
            rank->has_open_receives |= strcasestr(name.text, "recv") != NULL;
        }
    }
}

static void read_collective(struct party *party, const struct standing_rank *rank,
                            const struct mpi_position *position)
{
    if (!position->group)
        return;
    party->awaits_more |= !position->sequence; /* not all members call it */
    if (!position->sequence)
        return;
    bool blocks = !position->requests;
    party->collective = (struct collective){position->group, blocks, position->sequence,
                                            blocks ? position->peer : PEER_NONE, blocks};
    ARRAY_EACH (group, &rank->groups)
        party->collective.number += group->identity == position->group ? group->collectives : 0;
}

static void read_mpi_wait(struct party *party, const struct standing_rank *rank,
                          const struct image_owner *slot)
{
    const struct thread_item *thread = image_item(slot, STREAM_THREAD, 0);
    const struct awaited_messages *awaited = image_item(slot, STREAM_MPI_AWAITED, 0);
    party->awaits_more = !awaited || awaited->incomplete;
    if (!awaited)
        return;
    for (size_t i = 0; i < awaited->count && i < MOST_AWAITED_MESSAGES; i++)
        ARRAY_PUSH(&party->messages, awaited->messages[i]);
    read_collective(party, rank, &thread->mpi);
}

/* For now `holder` is a slot. */
static void read_holder(struct party *party, const struct image *image, uint32_t slot)
{
    const struct thread_item *own = image_item(&image->slots.items[slot], STREAM_THREAD, 0);
    const struct stillness *still = image_item(&image->slots.items[slot], STREAM_STILLNESS, 0);
    int32_t tid = still && still->since_ticks ? still->holder_tid : 0;
    bool is_lock = own->sync.waiting >= SYNC_CRITICAL && own->sync.waiting != SYNC_ORDERED;
    party->holder = tid == HOLDER_ENDED                                   ? ENDED_PARTY
                    : is_lock && !tid && own->sync.awaited_slot != NOBODY ? own->sync.awaited_slot
                                                                          : NO_PARTY;
    for (uint32_t i = 0; tid > 0 && i < image->slots.count; i++) {
        const struct thread_item *other = image_item(&image->slots.items[i], STREAM_THREAD, 0);
        party->holder = other && other->tid == tid ? i : party->holder;
    }
    party->holder_is_certain = tid && party->holder != NO_PARTY;
    party->awaits_more = tid && party->holder == NO_PARTY; /* another process has it */
}

/* The helper threads of MPI and other libraries wake up all the time, and take no part. */
static bool make_party(struct party *party, struct standstill *job, struct ending_reader *reader,
                       const struct image *image, uint32_t slot)
{
    const struct image_owner *owner = &image->slots.items[slot];
    const struct thread_item *thread = image_item(owner, STREAM_THREAD, 0);
    if (!thread || !thread->tid)
        return false;
    party->posture = posture_of(&image->info, thread, image_item(owner, STREAM_STILLNESS, 0));
    if (party->posture.kind == POSTURE_IDLE)
        return false;
    bool is_helper;
    json_t *place = thread_place(reader, image, slot, &party->posture, &is_helper);
    party->place = keep_place(job, place);
    party->in_team = thread->joined_team || thread->sync.team_ticks || slot == 0;
    if (posture_is_in_mpi(party->posture.kind))
        read_mpi_wait(party, &job->ranks.items[party->rank], owner);
    else if (party->posture.kind == POSTURE_LOCK || party->posture.kind == POSTURE_OPENMP)
        read_holder(party, image, slot);
    else if (is_helper && slot != 0)
        return false;
    return true;
}

static void add_threads(struct standstill *job, struct ending_reader *reader,
                        const struct image *image, const thread_numbers *threads, int number)
{
    struct standing_rank *rank = &job->ranks.items[number];
    rank->first_party = (uint32_t)job->parties.count;
    uint32_t *party_in_slot = alloc_zeroed(image->slots.count, sizeof *party_in_slot);
    for (uint32_t slot = 0; slot < image->slots.count; slot++) {
        struct party party = {.rank = number, .holder = NO_PARTY};
        party_in_slot[slot] = NO_PARTY;
        if (slot >= threads->count || !make_party(&party, job, reader, image, slot))
            continue;
        party.thread = threads->items[slot].number;
        party_in_slot[slot] = (uint32_t)job->parties.count;
        ARRAY_PUSH(&job->parties, party);
        rank->party_count++;
    }
    PARTIES_OF (party, job, rank) {
        if (party->holder == ENDED_PARTY)
            continue;
        party->holder =
            party->holder < image->slots.count ? party_in_slot[party->holder] : NO_PARTY;
        party->awaits_more |= party->holder_is_certain && party->holder == NO_PARTY;
        party->holder_is_certain &= party->holder != NO_PARTY;
    }
    free(party_in_slot);
}

void standstill_add(struct standstill *job, struct ending_reader *reader, const struct image *image,
                    const thread_numbers *threads, int number)
{
    if (number < 0 || number >= MOST_RANKS)
        return;
    ARRAY_EXTEND(&job->ranks, (size_t)number + 1);
    struct standing_rank *rank = &job->ranks.items[number];
    if (rank->party_count)
        return;
    const struct process_info *info = &image->info;
    rank->seen_epoch_ns = process_epoch_ns(info, info->seen.ns);
    rank->run_ns = saturating_difference(info->seen.ns, info->started.ns);
    rank->blame = ending_blame(image);
    if (info->hang_after_ns > job->hang_after_ns)
        job->hang_after_ns = info->hang_after_ns;
    if (rank->blame != BLAME_NONE) {
        copy_counts(rank, image);
        add_threads(job, reader, image, threads, number);
    }
    if (rank->blame == BLAME_NONE || !rank->party_count || info->state == PROCESS_REPLACED)
        stand_for_rank(job, number, rank->blame == BLAME_NONE ? POSTURE_ENDED : POSTURE_UNSEEN);
}

void standstill_adopt(struct standstill *job, struct standstill *single, int number)
{
    if (number < 0 || number >= MOST_RANKS || !single->ranks.count)
        return;
    uint32_t first = (uint32_t)job->parties.count;
    ARRAY_EXTEND(&job->ranks, (size_t)number + 1);
    job->ranks.items[number] = single->ranks.items[0];
    job->ranks.items[number].first_party = first;
    if (single->hang_after_ns > job->hang_after_ns)
        job->hang_after_ns = single->hang_after_ns;
    if (!job->places)
        job->places = json_array();
    ARRAY_EACH (party, &single->parties) {
        const char *text = single->place_texts.texts.items[party->place];
        party->place = text_number(&job->place_texts, text);
        if (party->place == json_array_size(job->places))
            json_array_append_new(job->places, json_loads(text, 0, NULL));
        party->rank = number;
        party->holder += party->holder < ENDED_PARTY ? first : 0;
        ARRAY_PUSH(&job->parties, *party);
    }
    single->ranks.count = single->parties.count = 0;
}

static bool ended_long_before(const struct standing_rank *rank, uint64_t last_epoch_ns)
{
    uint64_t grace_ns = rank->blame == BLAME_RECEIVED ? AFTER_SIGNAL_NS : AFTER_FAILURE_NS;
    return rank->blame == BLAME_NONE ||
           (rank->blame != BLAME_NOT_ENDED &&
            saturating_difference(last_epoch_ns, rank->seen_epoch_ns) > grace_ns);
}

void standstill_settle(struct standstill *job, int expected_ranks)
{
    if (expected_ranks > 0 && expected_ranks <= MOST_RANKS)
        ARRAY_EXTEND(&job->ranks, (size_t)expected_ranks);
    uint64_t first_ns = UINT64_MAX, last_ns = 0;
    ARRAY_EACH (rank, &job->ranks)
        last_ns = rank->seen_epoch_ns > last_ns ? rank->seen_epoch_ns : last_ns;
    ARRAY_EACH (rank, &job->ranks) {
        int number = (int)(rank - job->ranks.items);
        if (!rank->party_count)
            stand_for_rank(job, number, POSTURE_UNSEEN);
        else if (ended_long_before(rank, last_ns))
            stand_for_rank(job, number, POSTURE_ENDED);
        else if (rank->seen_epoch_ns < first_ns)
            first_ns = rank->seen_epoch_ns;
    }
    ARRAY_EACH (party, &job->parties) {
        uint64_t lag_ns =
            saturating_difference(job->ranks.items[party->rank].seen_epoch_ns, first_ns);
        party->posture.ns = saturating_difference(
            party->posture.ns, lag_ns < LONGEST_LAG_NS ? lag_ns : LONGEST_LAG_NS);
    }
}

void standstill_free(struct standstill *job)
{
    ARRAY_EACH (rank, &job->ranks) {
        free(rank->peers.items);
        free(rank->groups.items);
    }
    ARRAY_EACH (party, &job->parties)
        free(party->messages.items);
    free(job->ranks.items);
    free(job->parties.items);
    text_numbering_free(&job->place_texts);
    json_decref(job->places);
    *job = (struct standstill){0};
}
