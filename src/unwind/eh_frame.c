#include "unwind/eh_frame.h"

#include "unwind/dwarf.h"
#include "unwind/stream.h"

enum { RECORD_LIMIT_BYTES = 1 << 20, AUGMENTATION_LETTERS = 8 };

/* A row of the sorted table in .eh_frame_hdr; both are relative to that section. */
struct search_row {
    int32_t code, entry;
};

static struct stream open_record(struct memory *memory, uint64_t address)
{
    struct stream record = stream_open(memory, (struct range){address, address + 12});
    uint64_t bytes = stream_unsigned(&record, 4);
    if (bytes == UINT32_MAX)
        bytes = stream_unsigned(&record, 8);
    record.failed |= bytes > RECORD_LIMIT_BYTES;
    record.end = record.at + bytes;
    stream_seek(&record, record.at);
    return record;
}

static bool read_augmentation(struct stream data, const char *letters, struct frame_entry *entry)
{
    for (; *letters != 0; letters++) {
        if (*letters == 'R')
            entry->pointer_encoding = stream_byte(&data);
        else if (*letters == 'S')
            entry->is_signal_frame = true;
        else if (*letters == 'L')
            stream_byte(&data);
        else if (*letters == 'P')
            stream_pointer(&data, stream_byte(&data) & POINTER_FORMAT_MASK);
        else if (*letters != 'B' && *letters != 'G') /* AArch64's signing key and tagged stack */
            return false;
    }
    return !data.failed;
}

static bool read_common_entry(struct memory *memory, uint64_t address, struct frame_entry *entry)
{
    struct stream record = open_record(memory, address);
    uint64_t id = stream_unsigned(&record, 4);
    uint8_t version = stream_byte(&record);
    if (id != 0 || (version != 1 && version != 3 && version != 4))
        return false;
    char letters[AUGMENTATION_LETTERS] = {0};
    for (unsigned i = 0; (letters[i] = (char)stream_byte(&record)) != 0; i++)
        if (i + 1 == AUGMENTATION_LETTERS)
            return false;
    if (version == 4)
        stream_unsigned(&record, 2); /* the sizes of an address and a segment */
    entry->code_factor = stream_uleb(&record);
    entry->data_factor = (uint64_t)stream_sleb(&record);
    entry->return_column = version == 1 ? stream_byte(&record) : stream_uleb(&record);
    entry->pointer_encoding = POINTER_NATIVE;
    entry->is_signal_frame = false;
    entry->has_augmentation_data = letters[0] == 'z';
    struct range data = entry->has_augmentation_data ? stream_block(&record) : (struct range){0, 0};
    entry->common_program = (struct range){record.at, record.end};
    return !record.failed && read_augmentation(stream_open(memory, data),
                                               letters + entry->has_augmentation_data, entry);
}

static bool read_entry(struct memory *memory, uint64_t address, struct frame_entry *entry)
{
    struct stream record = open_record(memory, address);
    uint64_t field = record.at;
    uint64_t distance = stream_unsigned(&record, 4);
    if (record.failed || distance == 0 || !read_common_entry(memory, field - distance, entry))
        return false;
    stream_seek(&record, record.at);
    entry->code.low = stream_pointer(&record, entry->pointer_encoding);
    entry->code.high =
        entry->code.low + stream_pointer(&record, entry->pointer_encoding & POINTER_FORMAT_MASK);
    if (entry->has_augmentation_data)
        stream_block(&record);
    entry->program = (struct range){record.at, record.end};
    return !record.failed;
}

/* Returns the number of rows, which is 0 if the linker wrote no table. */
static uint64_t open_search_table(struct memory *memory, struct range header, uint64_t *rows)
{
    struct stream stream = stream_open(memory, header);
    uint8_t version = stream_byte(&stream);
    uint8_t section_encoding = stream_byte(&stream);
    uint8_t count_encoding = stream_byte(&stream);
    if (version != 1 || stream_byte(&stream) != (POINTER_DATA_RELATIVE | POINTER_S32))
        return 0;
    stream_pointer(&stream, section_encoding & POINTER_FORMAT_MASK);
    uint64_t count = stream_pointer(&stream, count_encoding);
    *rows = stream.at;
    bool fits = count <= (header.high - stream.at) / sizeof(struct search_row);
    return !stream.failed && fits ? count : 0;
}

/* Gives run-time addresses. */
static bool read_row(struct memory *memory, const struct image *image, uint64_t rows,
                     uint64_t index, struct unwind_row *row)
{
    if (image->rows != NULL) {
        *row = (struct unwind_row){image->bias + image->rows[index].code,
                                   image->bias + image->rows[index].entry};
        return true;
    }
    struct search_row stored;
    if (!memory_read(memory, rows + index * sizeof stored, &stored, sizeof stored))
        return false;
    uint64_t base = image->search_table.low;
    *row = (struct unwind_row){base + (uint64_t)(int64_t)stored.code,
                               base + (uint64_t)(int64_t)stored.entry};
    return true;
}

bool eh_frame_find(struct memory *memory, const struct image *image, uint64_t address,
                   struct frame_entry *entry)
{
    uint64_t rows = 0, nearest = 0;
    struct range uncovered = image->code;
    uint64_t low = 0, high = image->rows != NULL
                                 ? image->row_count
                                 : open_search_table(memory, image->search_table, &rows);
    while (low < high) {
        uint64_t middle = low + (high - low) / 2;
        struct unwind_row row;
        if (!read_row(memory, image, rows, middle, &row))
            break;
        if (row.code <= address) {
            nearest = row.entry;
            low = middle + 1;
        } else {
            uncovered.high = row.code;
            high = middle;
        }
    }
    if (nearest != 0 && read_entry(memory, nearest, entry)) {
        if (range_holds(entry->code, address))
            return true;
        if (entry->code.high <= address && entry->code.high > uncovered.low)
            uncovered.low = entry->code.high;
    }
    entry->code = uncovered;
    return false;
}
