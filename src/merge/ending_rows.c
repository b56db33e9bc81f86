#include "merge/ending_rows.h"

#include "base/alloc.h"
#include "hangs/diagnosis.h"

static uint32_t write_part(struct ending_writer *writer, struct database *database,
                           const json_t *part)
{
    char *text = alloc_checked(json_dumps(part, JSON_COMPACT));
    size_t known = writer->parts.texts.count;
    uint32_t number = text_number(&writer->parts, text);
    if (number == known)
        DATABASE_INSERT(database, "ending_parts", NUMBER(number), TEXT(text));
    free(text);
    return number;
}

/* Moves one key out of the ending, into a part of its own. */
static uint32_t write_key(struct ending_writer *writer, struct database *database, json_t *ending,
                          const char *key)
{
    json_t *part = json_pack("{sO}", key, json_object_get(ending, key));
    json_object_del(ending, key);
    uint32_t number = write_part(writer, database, part);
    json_decref(part);
    return number;
}

void ending_rows_write(struct ending_writer *writer, struct database *database,
                       const struct image *image, const thread_numbers *threads, size_t process,
                       int rank)
{
    standstill_add(&writer->standstill, &writer->reader, image, threads, rank);
    json_t *ending = ending_describe(&writer->reader, image, threads);
    json_int_t epoch_ns = json_integer_value(json_object_get(ending, "epoch_ns"));
    json_int_t blame = json_integer_value(json_object_get(ending, "blame"));
    json_object_del(ending, "epoch_ns");
    json_object_del(ending, "blame");
    uint32_t place = write_key(writer, database, ending, "stack");
    uint32_t others = write_key(writer, database, ending, "other_threads");
    uint32_t facts = write_part(writer, database, ending);
    DATABASE_INSERT(database, "endings", NUMBER(process), TEXT(row_text(ending, "cause")),
                    TEXT(row_text(ending, "label")), NUMBER(blame), NUMBER(epoch_ns), NUMBER(facts),
                    NUMBER(place), NUMBER(others));
    json_decref(ending);
}

void ending_rows_write_hang(struct ending_writer *writer, struct database *database,
                            int expected_ranks)
{
    json_t *hang = diagnosis_make(&writer->standstill, expected_ranks, DIAGNOSIS_ASKED);
    char *text = hang ? alloc_checked(json_dumps(hang, JSON_COMPACT)) : NULL;
    if (text)
        DATABASE_INSERT(database, "hang", TEXT(text));
    free(text);
    json_decref(hang);
}

void ending_writer_free(struct ending_writer *writer)
{
    standstill_free(&writer->standstill);
    ending_reader_free(&writer->reader);
    text_numbering_free(&writer->parts);
}
