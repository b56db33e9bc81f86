/* Parties and places as sentences name them. */
#include "base/alloc.h"
#include "base/file.h"
#include "base/text.h"
#include "hangs/case.h"
#include "profile/number_list.h"

enum { NAME_WIDTH = 56 };

char *words_for_ranks(const rank_list *ranks)
{
    number_list numbers = {0};
    ARRAY_EACH (rank, ranks)
        number_list_add(&numbers, *rank, *rank);
    char *text = number_list_describe(&numbers, "rank");
    free(numbers.items);
    return text;
}

static char *words_for_threads(const struct hang_case *hang, int rank, party_test *belongs,
                               const void *model)
{
    const struct standing_rank *standing = &hang->job->ranks.items[rank];
    bool chosen[SLOT_LIMIT] = {0};
    PARTIES_OF (party, hang->job, standing)
        chosen[party->thread % SLOT_LIMIT] |= belongs(hang, party, model);
    number_list numbers = {0};
    for (long thread = 0; thread < SLOT_LIMIT; thread++)
        if (chosen[thread])
            number_list_add(&numbers, thread, thread);
    char *threads = number_list_describe(&numbers, "thread");
    char *text = alloc_format(hang->job->ranks.count > 1 ? "%s of rank %d" : "%s", threads, rank);
    free(threads);
    free(numbers.items);
    return text;
}

/* Threads are named only within one rank, and not if the one thread is that which calls MPI. */
char *words_for_parties(const struct hang_case *hang, party_test *belongs, const void *model,
                        size_t *count)
{
    rank_list ranks = {0};
    size_t parties = 0;
    const struct party *last = NULL;
    ARRAY_EACH (party, &hang->job->parties) {
        if (!belongs(hang, party, model))
            continue;
        if (!last || last->rank != party->rank)
            ARRAY_PUSH(&ranks, party->rank);
        parties++;
        last = party;
    }
    bool by_thread = last && ranks.count == 1 &&
                     hang->job->ranks.items[last->rank].party_count > 1 &&
                     (parties > 1 || !posture_is_in_mpi(last->posture.kind)) &&
                     last->posture.kind != POSTURE_ENDED;
    *count = by_thread ? parties : ranks.count;
    char *text = by_thread                     ? words_for_threads(hang, last->rank, belongs, model)
                 : hang->job->ranks.count == 1 ? alloc_text("the program")
                                               : words_for_ranks(&ranks);
    free(ranks.items);
    return text;
}

char *words_for_place(const json_t *place)
{
    const char *call = row_text(place, "call"), *file = row_text(place, "file");
    char *function =
        text_fitted(row_text(place, "function") ? row_text(place, "function") : "", NAME_WIDTH);
    char *line = file && row_number(place, "line") > 0
                     ? alloc_format(" (%s:%.0f)", file_base_name(file), row_number(place, "line"))
                     : alloc_text("");
    char *text = call || *function ? alloc_format("%s%s%s%s", call ? call : "",
                                                  call && *function ? " < " : "", function, line)
                                   : alloc_text("code that was not sampled");
    free(function);
    free(line);
    return text;
}
