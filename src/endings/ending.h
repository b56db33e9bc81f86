/* From a program image's last words to an ending that people can read, as the JSON object that
 * docs/endings.md describes. The keeper prints it, and the merge stores it. */
#ifndef HOOKLINE_ENDINGS_ENDING_H
#define HOOKLINE_ENDINGS_ENDING_H

#include "base/json.h"
#include "profile/schema.h"
#include "store/thread_numbers.h"
#include "symbols/shelf.h"

/* What is kept from one ending to the next. A zeroed one is ready. */
struct ending_reader {
    struct symbol_shelf shelf;
    json_t *source_lines;
    bool without_source;
};

void ending_reader_free(struct ending_reader *reader);

/* Needs no names, so it is quick. */
enum blame ending_blame(const struct image *image);

json_t *ending_describe(struct ending_reader *reader, const struct image *image,
                        const thread_numbers *threads);

/* The same for the traceback that the program last asked for; NULL if there is none. */
json_t *ending_describe_request(struct ending_reader *reader, const struct image *image,
                                const thread_numbers *threads);

/* Where the thread in a slot was when the image was taken: `stack`, `regions`, `mpi_call`,
 * `sampled` and `sample_age_s`. NULL if the slot has no thread. */
json_t *ending_describe_thread(struct ending_reader *reader, const struct image *image,
                               uint32_t slot);

#endif
