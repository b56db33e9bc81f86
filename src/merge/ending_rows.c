#include "merge/ending_rows.h"

#include "base/alloc.h"
#include "hangs/diagnosis.h"

/* Moves one key out of the ending, into a part of its own. */
static char *take_key(json_t *ending, const char *key)
{
    json_t *part = json_pack("{sO}", key, json_object_get(ending, key));
    json_object_del(ending, key);
    char *text = alloc_checked(json_dumps(part, JSON_COMPACT));
    json_decref(part);
    return text;
}

static char *copy_key(const json_t *ending, const char *key)
{
    return row_text(ending, key) ? alloc_text(row_text(ending, key)) : NULL;
}

void process_ending_read(struct process_ending *ending, struct ending_reader *reader,
                         const struct image *image, const thread_numbers *threads, bool is_rank)
{
    if (is_rank)
        standstill_add(&ending->standing, reader, image, threads, 0);
    json_t *described = ending_describe(reader, image, threads);
    ending->epoch_ns = json_integer_value(json_object_get(described, "epoch_ns"));
    ending->blame = json_integer_value(json_object_get(described, "blame"));
    json_object_del(described, "epoch_ns");
    json_object_del(described, "blame");
    ending->texts[ENDING_CAUSE] = copy_key(described, "cause");
    ending->texts[ENDING_LABEL] = copy_key(described, "label");
    ending->texts[ENDING_PLACE] = take_key(described, "stack");
    ending->texts[ENDING_OTHERS] = take_key(described, "other_threads");
    ending->texts[ENDING_FACTS] = alloc_checked(json_dumps(described, JSON_COMPACT));
    json_decref(described);
}

void process_ending_free(struct process_ending *ending)
{
    for (int i = 0; i < ENDING_TEXT_COUNT; i++)
        free(ending->texts[i]);
    standstill_free(&ending->standing);
}

static uint32_t write_part(struct ending_writer *writer, struct database *database,
                           const char *text)
{
    size_t known = writer->parts.texts.count;
    uint32_t number = text_number(&writer->parts, text);
    if (number == known)
        DATABASE_INSERT(database, "ending_parts", NUMBER(number), TEXT(text));
    return number;
}

void ending_rows_write(struct ending_writer *writer, struct database *database,
                       struct process_ending *ending, size_t process, int rank)
{
    if (!ending->texts[ENDING_FACTS])
        return;
    standstill_adopt(&writer->standstill, &ending->standing, rank);
    uint32_t place = write_part(writer, database, ending->texts[ENDING_PLACE]);
    uint32_t others = write_part(writer, database, ending->texts[ENDING_OTHERS]);
    uint32_t facts = write_part(writer, database, ending->texts[ENDING_FACTS]);
    DATABASE_INSERT(database, "endings", NUMBER(process), TEXT(ending->texts[ENDING_CAUSE]),
                    TEXT(ending->texts[ENDING_LABEL]), NUMBER(ending->blame),
                    NUMBER(ending->epoch_ns), NUMBER(facts), NUMBER(place), NUMBER(others));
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
