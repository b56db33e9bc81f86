/* Who sent how much to whom, as web/matrix.js reads it. */
#include "html/writers.h"

enum { MOST_CELLS = 512 * 512 };

struct traffic {
    uint64_t messages, bytes;
};

struct matrix {
    uint32_t block; /* how many ranks share a row, and a column */
    struct pair_numbering places;
    ARRAY(struct traffic) cells; /* by place */
};

static void matrix_add(struct matrix *matrix, uint64_t row, uint64_t column, struct traffic traffic)
{
    uint32_t place = pair_number(&matrix->places, row, column);
    ARRAY_EXTEND(&matrix->cells, place + 1);
    matrix->cells.items[place].messages += traffic.messages;
    matrix->cells.items[place].bytes += traffic.bytes;
}

static void matrix_free(struct matrix *matrix)
{
    pair_numbering_free(&matrix->places);
    free(matrix->cells.items);
}

static void matrix_halve(struct matrix *matrix)
{
    struct matrix coarser = {.block = matrix->block * 2};
    for (size_t i = 0; i < matrix->cells.count; i++) {
        struct number_pair place = matrix->places.keys.items[i];
        matrix_add(&coarser, place.first / 2, place.second / 2, matrix->cells.items[i]);
    }
    matrix_free(matrix);
    *matrix = coarser;
}

static void add_sender(struct matrix *matrix, struct profile *profile,
                       const struct profile_process *process)
{
    size_t count;
    struct mpi_peer *peers = profile_peers(profile, process, &count);
    for (size_t i = 0; i < count; i++)
        if (peers[i].sent_messages && peers[i].rank >= 0)
            matrix_add(matrix, (uint32_t)process->rank / matrix->block,
                       (uint32_t)peers[i].rank / matrix->block,
                       (struct traffic){peers[i].sent_messages, peers[i].sent_bytes});
    free(peers);
    while (matrix->cells.count > MOST_CELLS)
        matrix_halve(matrix);
}

json_t *html_matrix(const struct html_request *request)
{
    struct profile *profile = request->report->selection.profile;
    struct matrix matrix = {.block = 1};
    ARRAY_EACH (process, &profile->processes)
        if (process->rank >= 0)
            add_sender(&matrix, profile, process);

    json_t *cells = json_array();
    for (size_t i = 0; i < matrix.cells.count; i++) {
        struct number_pair place = matrix.places.keys.items[i];
        uint64_t numbers[] = {place.first * matrix.block, place.second * matrix.block,
                              matrix.cells.items[i].messages, matrix.cells.items[i].bytes};
        for (size_t n = 0; n < COUNT_OF(numbers); n++)
            json_array_append_new(cells, json_integer((json_int_t)numbers[n]));
    }
    json_t *data = json_pack("{sIso}", "block", (json_int_t)matrix.block, "cells", cells);
    matrix_free(&matrix);
    return data;
}
