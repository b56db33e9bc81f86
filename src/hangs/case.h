/* A job's standstill with what follows from it. The graph's first nodes are the parties. */
#ifndef HOOKLINE_HANGS_CASE_H
#define HOOKLINE_HANGS_CASE_H

#include "hangs/awaiting.h"
#include "hangs/wait_graph.h"

#define NO_MEETING UINT32_MAX

/* The parties that are in one collective call. */
struct meeting {
    uint32_t node;
    struct awaited_ranks absent;
};

struct party_case {
    struct awaited_ranks senders;
    uint32_t meeting;
    bool is_stalled; /* its wait counts, and holds up its rank */
    bool is_suspect;
};

struct hang_case {
    const struct standstill *job;
    uint64_t patience_ns; /* after which a wait is worth a word even without proof */
    wait_graph graph;
    struct party_case *parties;
    ARRAY(struct meeting) meetings;
    enum outlook verdict;
    bool rests_on_polls; /* which prove nothing */
    uint64_t waited_ns;
};

/* links.c: builds the graph. */
void links_make(struct hang_case *hang);

/* suspects.c: marks them, among the nodes that were reached. */
void suspects_mark(struct hang_case *hang);

/* description.c, as docs/hangs.md has it; verdict.c, its first sentences. */
json_t *description_make(const struct hang_case *hang);
char *verdict_words(const struct hang_case *hang);

/* For both of those. The caller frees the texts. */
typedef bool party_test(const struct hang_case *hang, const struct party *party, const void *model);
char *words_for_parties(const struct hang_case *hang, party_test *belongs, const void *model,
                        size_t *count);
char *words_for_ranks(const rank_list *ranks);
char *words_for_place(const json_t *place);

static inline struct party_case *case_of(const struct hang_case *hang, const struct party *party)
{
    return &hang->parties[party - hang->job->parties.items];
}

static inline struct wait_node *node_of(const struct hang_case *hang, const struct party *party)
{
    return &hang->graph.items[party - hang->job->parties.items];
}

#endif
