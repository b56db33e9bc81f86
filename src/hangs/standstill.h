/* What all threads of a job were doing when they were last seen. */
#ifndef HOOKLINE_HANGS_STANDSTILL_H
#define HOOKLINE_HANGS_STANDSTILL_H

#include "base/numbering.h"
#include "endings/ending.h"
#include "hangs/posture.h"

#define NO_PARTY UINT32_MAX
#define ENDED_PARTY (UINT32_MAX - 1)

/* A collective call. Ranks whose calls agree in all of this are in the same one. */
struct collective {
    uint64_t group;  /* 0 for none */
    uint64_t number; /* among all on that group, from 1 */
    uint32_t sequence;
    int32_t root;
    bool blocks; /* otherwise a request stands for it */
};

/* A thread in the user's code, or a rank that has no threads to show. */
struct party {
    int rank, thread;
    struct posture posture;
    uint32_t place;
    bool in_team;
    uint32_t holder; /* of the lock that it waits for */
    bool holder_is_certain;
    struct collective collective;
    ARRAY(struct awaited_message) messages;
    bool awaits_more;
};

struct standing_rank {
    uint32_t first_party, party_count;
    uint64_t seen_epoch_ns, run_ns;
    enum blame blame;
    bool threads_may_call_mpi;
    bool has_open_sends, has_open_receives;
    ARRAY(struct mpi_peer) peers; /* by rank */
    ARRAY(struct mpi_group) groups;
};

/* A zeroed one is empty. */
struct standstill {
    ARRAY(struct standing_rank) ranks; /* by number */
    ARRAY(struct party) parties;
    struct text_numbering place_texts;
    json_t *places; /* each with `call`, `function`, `file` and `line` */
    uint64_t hang_after_ns;
};

/* Once for each rank. */
void standstill_add(struct standstill *job, struct ending_reader *reader, const struct image *image,
                    const thread_numbers *threads, int rank);

/* Instead: takes over the one rank of `single`, of which only the places' texts are read. */
void standstill_adopt(struct standstill *job, struct standstill *single, int rank);

/* After the last: fills the gaps, and takes all times back to one moment. */
void standstill_settle(struct standstill *job, int expected_ranks);

void standstill_free(struct standstill *job);

static inline const json_t *party_place(const struct standstill *job, const struct party *party)
{
    return json_array_get(job->places, party->place);
}

/* Never NULL. */
const char *party_call(const struct standstill *job, const struct party *party);

#define PARTIES_OF(party, job, rank)                                                               \
    for (__typeof__(*(job)->parties.items) *(party) = (job)->parties.items + (rank)->first_party;  \
         (party) < (job)->parties.items + (rank)->first_party + (rank)->party_count; (party)++)

#endif
