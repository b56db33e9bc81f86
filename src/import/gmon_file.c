#include "import/gmon_file.h"

#include <string.h>
#include <sys/gmon_out.h>

enum { MOST_RATE_HZ = 1000000, UNIT_BYTES = 16, SPARE_BYTES = 12 };

struct cursor {
    struct input *input;
    size_t address_bytes;
    bool is_cut;
};

/* NULL if the file ends before them. */
static const char *take_bytes(struct cursor *cursor, uint64_t count)
{
    struct input *input = cursor->input;
    cursor->is_cut |= count > input->length - input->offset;
    if (cursor->is_cut)
        return NULL;
    input->offset += count;
    return input->bytes + input->offset - count;
}

static uint64_t take_number(struct cursor *cursor, size_t bytes)
{
    uint64_t number = 0;
    const char *start = take_bytes(cursor, bytes);
    if (start)
        memcpy(&number, start, bytes);
    return number;
}

static bool take_histogram(struct cursor *cursor, struct gmon_histogram *histogram)
{
    histogram->low = take_number(cursor, cursor->address_bytes);
    histogram->high = take_number(cursor, cursor->address_bytes);
    histogram->bin_count = (uint32_t)take_number(cursor, sizeof(uint32_t));
    histogram->rate_hz = (uint32_t)take_number(cursor, sizeof(uint32_t));
    const char *unit = take_bytes(cursor, UNIT_BYTES);
    if (unit && (strncmp(unit, "seconds", UNIT_BYTES) != 0 || histogram->low >= histogram->high ||
                 !histogram->rate_hz || histogram->rate_hz > MOST_RATE_HZ))
        return false;
    histogram->bins = take_bytes(cursor, (uint64_t)histogram->bin_count * sizeof(uint16_t));
    return true;
}

/* False if it makes no sense. */
static bool take_record(struct cursor *cursor, struct gmon_file *file)
{
    uint64_t tag = take_number(cursor, 1);
    if (tag == GMON_TAG_TIME_HIST)
        return take_histogram(cursor, ARRAY_ADD(&file->histograms));
    if (tag == GMON_TAG_CG_ARC) {
        struct gmon_arc *arc = ARRAY_ADD(&file->arcs);
        arc->caller = take_number(cursor, cursor->address_bytes);
        arc->callee = take_number(cursor, cursor->address_bytes);
        arc->count = take_number(cursor, sizeof(uint32_t));
    } else if (tag == GMON_TAG_BB_COUNT) {
        take_bytes(cursor, take_number(cursor, sizeof(uint32_t)) * 2 * cursor->address_bytes);
    }
    return tag <= GMON_TAG_BB_COUNT;
}

/* An export has bins of two bytes, and only where there were samples. */
bool gmon_file_is_from_glibc(const struct gmon_file *file)
{
    const struct gmon_histogram *first = file->histograms.items;
    return file->histograms.count == 1 && first->high - first->low > 3 * (uint64_t)first->bin_count;
}

bool gmon_file_begins(const struct input *input)
{
    const size_t magic_bytes = strlen(GMON_MAGIC), left = input->length - input->offset;
    const char *start = input->bytes + input->offset;
    /* Text, such as "gmon.out written", has no zero among the bytes of the version. */
    return left >= magic_bytes && memcmp(start, GMON_MAGIC, magic_bytes) == 0 &&
           (left < magic_bytes + sizeof(uint32_t) || !start[magic_bytes + 2]);
}

bool gmon_file_read(struct gmon_file *file, struct input *input, size_t address_bytes)
{
    struct cursor cursor = {input, address_bytes, false};
    size_t start = input->offset;
    take_bytes(&cursor, strlen(GMON_MAGIC));
    if (take_number(&cursor, sizeof(uint32_t)) != GMON_VERSION && !cursor.is_cut)
        return input_fail(input, "this gmon.out has another version or byte order; read it with "
                                 "the gprof of the machine that wrote it");
    take_bytes(&cursor, SPARE_BYTES);
    while (!cursor.is_cut && input->offset < input->length && !gmon_file_begins(input)) {
        start = input->offset;
        if (!take_record(&cursor, file))
            return input_fail(
                input,
                "the record at byte %zu is none that a %zu-bit program writes; check "
                "--exe, and that ranks did not write to one file (set GMON_OUT_PREFIX)",
                start, 8 * address_bytes);
    }
    if (cursor.is_cut || (!file->histograms.count && !file->arcs.count))
        return input_fail(input,
                          "the file ends inside the record at byte %zu; it was cut short, so copy "
                          "or make it again",
                          start);
    return true;
}
