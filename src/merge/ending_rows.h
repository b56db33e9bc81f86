/* Writes endings to profile.db. What many ranks have in common is stored once. */
#ifndef HOOKLINE_MERGE_ENDING_ROWS_H
#define HOOKLINE_MERGE_ENDING_ROWS_H

#include "hangs/standstill.h"
#include "merge/database.h"

struct ending_writer {
    struct ending_reader reader;
    struct text_numbering parts;
    struct standstill standstill;
};

void ending_rows_write(struct ending_writer *writer, struct database *database,
                       const struct image *image, const thread_numbers *threads, size_t process,
                       int rank);

/* After all endings: why the job hung, if it did. */
void ending_rows_write_hang(struct ending_writer *writer, struct database *database,
                            int expected_ranks);

void ending_writer_free(struct ending_writer *writer);

#endif
