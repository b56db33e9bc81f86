/* Writes endings to profile.db. What many ranks have in common is stored once. */
#ifndef HOOKLINE_MERGE_ENDING_ROWS_H
#define HOOKLINE_MERGE_ENDING_ROWS_H

#include "hangs/standstill.h"
#include "merge/database.h"

enum { ENDING_CAUSE, ENDING_LABEL, ENDING_PLACE, ENDING_OTHERS, ENDING_FACTS, ENDING_TEXT_COUNT };

/* A zeroed one is that of a process whose last image is lost. */
struct process_ending {
    char *texts[ENDING_TEXT_COUNT];
    int64_t epoch_ns, blame;
    struct standstill standing; /* with the process as its rank 0 */
};

struct ending_writer {
    struct ending_reader reader;
    struct text_numbering parts;
    struct standstill standstill;
};

void process_ending_read(struct process_ending *ending, struct ending_reader *reader,
                         const struct image *image, const thread_numbers *threads, bool is_rank);
void process_ending_free(struct process_ending *ending);

void ending_rows_write(struct ending_writer *writer, struct database *database,
                       struct process_ending *ending, size_t process, int rank);

/* After all endings: why the job hung, if it did. */
void ending_rows_write_hang(struct ending_writer *writer, struct database *database,
                            int expected_ranks);

void ending_writer_free(struct ending_writer *writer);

#endif
